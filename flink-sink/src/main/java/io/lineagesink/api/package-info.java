/** The commit listener and the exceptions, which both the builders and the internals refer to. */
package io.lineagesink.api;

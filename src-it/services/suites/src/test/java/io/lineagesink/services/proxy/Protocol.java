package io.lineagesink.services.proxy;

import java.io.DataInputStream;
import java.io.IOException;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.protocol.TProtocolUtil;
import org.apache.thrift.protocol.TType;
import org.apache.thrift.transport.TIOStreamTransport;

/** Finds where the requests and answers of a binary protocol end, by reading past one. */
public enum Protocol {
  /** PostgreSQL's protocol, without TLS or a password. */
  POSTGRES {
    @Override
    void skipRequest(DataInputStream in, boolean first) throws IOException {
      if (first) {
        in.skipNBytes(in.readInt() - Integer.BYTES);
      } else {
        // Sync, or a simple query.
        skipThrough(in, "SQ");
      }
    }

    @Override
    void skipAnswer(DataInputStream in) throws IOException {
      // ReadyForQuery.
      skipThrough(in, "Z");
    }

    private void skipThrough(DataInputStream in, String lastTypes) throws IOException {
      int type;
      do {
        type = in.readUnsignedByte();
        in.skipNBytes(in.readInt() - Integer.BYTES);
      } while (lastTypes.indexOf(type) < 0);
    }
  },

  /** Thrift's unframed binary protocol. */
  THRIFT {
    @Override
    void skipRequest(DataInputStream in, boolean first) throws IOException {
      skipAnswer(in);
    }

    @Override
    void skipAnswer(DataInputStream in) throws IOException {
      try {
        TBinaryProtocol thrift = new TBinaryProtocol(new TIOStreamTransport(in));
        thrift.readMessageBegin();
        TProtocolUtil.skip(thrift, TType.STRUCT);
      } catch (TException e) {
        throw new IOException(e);
      }
    }
  };

  abstract void skipRequest(DataInputStream in, boolean first) throws IOException;

  abstract void skipAnswer(DataInputStream in) throws IOException;
}

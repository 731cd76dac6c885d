package io.lineagesink.internal.write;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.LongStream;
import javax.annotation.Nullable;
import javax.crypto.Cipher;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import org.apache.flink.util.IOUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One writer's scratch file. Each block points to the one before it in its {@link Spool}, so the
 * heap holds one position per spool, however much is spilled. Several threads may read at once.
 */
final class SpillFile implements AutoCloseable {
  static final long NONE = -1;

  private static final Logger LOG = LoggerFactory.getLogger(SpillFile.class);
  private static final int HEADER = Long.BYTES + Integer.BYTES;
  private static final int WRITE_BUFFER = 256 << 10;
  private static final int KEY_BYTES = 32;

  private final List<Path> directories;
  @Nullable private Path path;
  @Nullable private FileChannel channel;
  private ByteBuffer pending = ByteBuffer.allocate(0);
  private long size;
  private boolean encrypt;
  private long encryptedFrom = Long.MAX_VALUE;
  @Nullable private SecretKeySpec key;

  SpillFile(List<Path> directories) {
    this.directories = directories;
  }

  /** Encrypts all further blocks, with a key for each file that never leaves the heap. */
  void encrypt() {
    encrypt = true;
  }

  long size() {
    return size;
  }

  /** Returns the block's position. It can be read after {@link #sync}. */
  long append(long previous, byte[] bytes, int length) throws IOException {
    if (encrypt && key == null) {
      byte[] secret = new byte[KEY_BYTES];
      new SecureRandom().nextBytes(secret);
      key = new SecretKeySpec(secret, "AES");
      encryptedFrom = size;
    }
    if (pending.capacity() == 0) {
      pending = ByteBuffer.allocate(WRITE_BUFFER);
    }
    long position = size;
    byte[] stored = crypt(position, bytes, length);
    if (pending.remaining() < HEADER + length) {
      sync();
    }
    pending.putLong(previous).putInt(length);
    if (pending.remaining() >= length) {
      pending.put(stored, 0, length);
    } else {
      sync();
      write(ByteBuffer.wrap(stored, 0, length));
    }
    size += HEADER + length;
    return position;
  }

  void sync() throws IOException {
    write(pending.flip());
    pending.clear();
  }

  private void write(ByteBuffer bytes) throws IOException {
    if (!bytes.hasRemaining()) {
      return;
    }
    Path directory =
        path != null
            ? path.getParent()
            : directories.get(ThreadLocalRandom.current().nextInt(directories.size()));
    try {
      if (channel == null) {
        path = Files.createTempFile(directory, "lineage-spill-", ".tmp");
        channel = FileChannel.open(path, StandardOpenOption.READ, StandardOpenOption.WRITE);
      }
      while (bytes.hasRemaining()) {
        channel.write(bytes);
      }
    } catch (IOException e) {
      throw new IOException(
          ("Cannot spill rows to %s, after %d bytes (%s). Nothing is lost: the job goes on from its"
                  + " last checkpoint when it restarts. Make room in io.tmp.dirs, checkpoint more"
                  + " often, or raise lineage.write.buffer-size.")
              .formatted(directory, size, e),
          e);
    }
  }

  /** Reads the blocks that end in the given one, oldest first. */
  void read(long last, Spool.Reader reader) throws IOException {
    LongStream.Builder chain = LongStream.builder();
    ByteBuffer header = ByteBuffer.allocate(HEADER);
    for (long position = last; position != NONE; position = header.getLong(0)) {
      fill(header.clear(), position);
      chain.add(position).add(header.getInt(Long.BYTES));
    }
    long[] blocks = chain.build().toArray();
    for (int i = blocks.length - 2; i >= 0; i -= 2) {
      byte[] bytes = new byte[(int) blocks[i + 1]];
      fill(ByteBuffer.wrap(bytes), blocks[i] + HEADER);
      reader.read(new Cursor(crypt(blocks[i], bytes, bytes.length), 0, bytes.length));
    }
  }

  private void fill(ByteBuffer into, long position) throws IOException {
    while (into.hasRemaining()) {
      if (requireNonNull(channel).read(into, position + into.position()) < 0) {
        throw new IOException("The spill file " + path + " has been cut short");
      }
    }
  }

  /** Counter mode is its own inverse. A block's position keeps its counters apart from others'. */
  private byte[] crypt(long position, byte[] bytes, int length) throws IOException {
    if (position < encryptedFrom) {
      return bytes;
    }
    try {
      Cipher cipher = Cipher.getInstance("AES/CTR/NoPadding");
      byte[] counter = ByteBuffer.allocate(2 * Long.BYTES).putLong(position).array();
      cipher.init(Cipher.ENCRYPT_MODE, key, new IvParameterSpec(counter));
      return cipher.doFinal(bytes, 0, length);
    } catch (GeneralSecurityException e) {
      throw new IOException("Cannot encrypt spilled rows", e);
    }
  }

  /** Removes the file. A later block starts a new one. */
  @Override
  public void close() {
    IOUtils.closeQuietly(channel);
    try {
      if (path != null) {
        Files.deleteIfExists(path);
      }
    } catch (IOException e) {
      LOG.warn("Cannot remove the spill file {}", path, e);
    }
    channel = null;
    path = null;
    key = null;
    encryptedFrom = Long.MAX_VALUE;
    size = 0;
    pending.clear();
  }
}

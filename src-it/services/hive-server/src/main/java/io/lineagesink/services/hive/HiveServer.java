package io.lineagesink.services.hive;

import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import org.apache.derby.tools.ij;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.metastore.HiveMetaStore;
import org.apache.hadoop.hive.metastore.IHMSHandler;
import org.apache.hadoop.hive.metastore.RetryingHMSHandler;
import org.apache.hadoop.hive.metastore.TSetIpAddressProcessor;
import org.apache.thrift.server.TThreadPoolServer;
import org.apache.thrift.transport.TServerSocket;

/**
 * A Hive Metastore over Derby. Hive's own main class would listen on every interface. Arguments: a
 * loopback port and a directory.
 */
public final class HiveServer {
  private static final String DATABASE = "jdbc:derby:memory:metastore;create=true";

  private HiveServer() {}

  public static void main(String[] args) throws Exception {
    try (Connection connection = DriverManager.getConnection(DATABASE);
        InputStream schema = ClassLoader.getSystemResourceAsStream("hive-schema-3.1.0.derby.sql")) {
      ij.runScript(connection, schema, "UTF-8", System.out, "UTF-8");
    }

    HiveConf conf = new HiveConf();
    conf.setVar(HiveConf.ConfVars.METASTORECONNECTURLKEY, DATABASE);
    conf.setVar(HiveConf.ConfVars.METASTOREWAREHOUSE, "file://" + Path.of(args[1], "warehouse"));
    conf.setBoolVar(HiveConf.ConfVars.METASTORE_SCHEMA_VERIFICATION, false);
    conf.setBoolVar(HiveConf.ConfVars.METASTORE_DISALLOW_INCOMPATIBLE_COL_TYPE_CHANGES, false);
    IHMSHandler handler =
        RetryingHMSHandler.getProxy(conf, new HiveMetaStore.HMSHandler("hms", conf, false), false);

    TServerSocket socket =
        new TServerSocket(
            new InetSocketAddress(InetAddress.getLoopbackAddress(), Integer.parseInt(args[0])));
    new TThreadPoolServer(
            new TThreadPoolServer.Args(socket).processor(new TSetIpAddressProcessor<>(handler)))
        .serve();
  }
}

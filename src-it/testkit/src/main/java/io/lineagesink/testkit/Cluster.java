package io.lineagesink.testkit;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import javax.annotation.Nullable;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.runtime.executiongraph.ExecutionAttemptID;
import org.apache.flink.runtime.messages.Acknowledge;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.runtime.rpc.RpcService;
import org.apache.flink.runtime.rpc.RpcSystem;
import org.apache.flink.runtime.taskexecutor.TaskExecutorGateway;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.util.TestStreamEnvironment;
import org.apache.flink.util.Reference;

/** A MiniCluster on loopback, whose network can lose the news that a checkpoint has completed. */
public final class Cluster implements AutoCloseable {
  private static final String LOOPBACK = "127.0.0.1";
  private static final Map<String, String> DEFAULTS =
      Map.of(
          "rest.address", LOOPBACK,
          "rest.bind-address", LOOPBACK,
          "rest.bind-port", "0",
          "jobmanager.rpc.address", LOOPBACK,
          "jobmanager.bind-host", LOOPBACK,
          "taskmanager.host", LOOPBACK,
          "taskmanager.bind-host", LOOPBACK,
          "taskmanager.memory.network.min", "128m",
          "taskmanager.memory.network.max", "128m",
          "heartbeat.timeout", "5 min");

  // Loading it takes seconds, so all clusters share one.
  private static final RpcSystem RPC = RpcSystem.load();
  private static final Set<Cluster> RUNNING = ConcurrentHashMap.newKeySet();

  static {
    Runtime.getRuntime().addShutdownHook(new Thread(Cluster::deleteTemporaryFiles));
  }

  private final Map<Object, Long> deafAfter = new ConcurrentHashMap<>();
  private final MiniCluster miniCluster;
  private volatile @Nullable TaskExecutorGateway taskManager;

  private Cluster(Map<String, String> settings) {
    Configuration configuration = Configuration.fromMap(DEFAULTS);
    // Only a cluster can set this, and tests restore from any checkpoint.
    configuration.setString("execution.checkpointing.num-retained", "1000");
    Reporter.SETTINGS.forEach(configuration::setString);
    settings.forEach(configuration::setString);
    miniCluster =
        new MiniCluster(
            new MiniClusterConfiguration.Builder()
                .setConfiguration(configuration)
                .setCommonBindAddress(LOOPBACK)
                .setNumTaskManagers(1)
                .setNumSlotsPerTaskManager(
                    configuration.getOptional(TaskManagerOptions.NUM_TASK_SLOTS).orElse(32))
                .build(),
            () -> Reference.borrowed(RPC)) {
          @Override
          protected RpcService createLocalRpcService(Configuration conf, RpcSystem system)
              throws Exception {
            return lossy(super.createLocalRpcService(conf, system));
          }
        };
  }

  /** Starts a cluster of the caller's own. A cluster accepts each JobID only once. */
  public static Cluster start(Map<String, String> settings) {
    Cluster cluster = new Cluster(settings);
    try {
      cluster.miniCluster.start();
    } catch (Exception e) {
      throw new IllegalStateException("Cannot start the MiniCluster", e);
    }
    RUNNING.add(cluster);
    return cluster;
  }

  /** The cluster that lives as long as this JVM. Do not close it. */
  public static Cluster shared() {
    return Shared.CLUSTER;
  }

  public MiniCluster miniCluster() {
    return miniCluster;
  }

  /** An environment whose jobs run here. */
  public StreamExecutionEnvironment environment(Configuration configuration, int parallelism) {
    return new TestStreamEnvironment(miniCluster, configuration, parallelism, List.of(), List.of());
  }

  @Override
  public void close() {
    Await.result("the cluster to stop", miniCluster.closeAsync());
    RUNNING.remove(this);
  }

  private static void deleteTemporaryFiles() {
    for (Cluster cluster : RUNNING) {
      // A job that is stuck must not keep the JVM from ending.
      Await.result(
          "the cluster to stop",
          cluster.miniCluster.closeAsync().completeOnTimeout(null, 5, TimeUnit.SECONDS));
    }
    RPC.close();
  }

  /** Tells a task that a checkpoint is aborted, so that it ignores that checkpoint's barrier. */
  void announceAbort(ExecutionAttemptID attempt, long checkpointId) {
    Await.result(
        "an abort notice",
        requireNonNull(taskManager).abortCheckpoint(attempt, checkpointId, 0, 0));
  }

  /** Each of these task attempts misses its next notification of a checkpoint above this ID. */
  void dropNotification(Set<?> attempts, long afterCheckpointId) {
    attempts.forEach(attempt -> deafAfter.put(attempt, afterCheckpointId));
  }

  boolean hasDropped(Set<?> attempts) {
    return attempts.stream().noneMatch(deafAfter::containsKey);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // A proxy hands every future to its caller.
  private RpcService lossy(RpcService service) {
    return proxy(
        RpcService.class,
        (method, args) -> {
          Object result = method.invoke(service, args);
          if (method.getName().equals("connect") && args[1] == TaskExecutorGateway.class) {
            return ((CompletableFuture<?>) result).thenApply(to -> lossy((TaskExecutorGateway) to));
          }
          return result;
        });
  }

  @SuppressWarnings("FutureReturnValueIgnored")
  private TaskExecutorGateway lossy(TaskExecutorGateway gateway) {
    taskManager = gateway;
    return proxy(
        TaskExecutorGateway.class,
        (method, args) -> {
          if (!method.getName().equals("confirmCheckpoint")
              || (long) args[1] <= deafAfter.getOrDefault(args[0], Long.MAX_VALUE)) {
            return method.invoke(gateway, args);
          }
          deafAfter.remove(args[0]);
          return CompletableFuture.completedFuture(Acknowledge.get());
        });
  }

  private static <T> T proxy(Class<T> type, Call call) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, args) -> {
              try {
                return call.invoke(method, args);
              } catch (InvocationTargetException e) {
                throw e.getTargetException();
              }
            }));
  }

  private interface Call {
    Object invoke(Method method, Object[] args) throws ReflectiveOperationException;
  }

  private static final class Shared {
    static final Cluster CLUSTER = start(Map.of());
  }
}

package io.lineagesink.internal.stock;

import java.util.HashSet;
import java.util.Set;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.streaming.api.checkpoint.ListCheckpointed;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.operators.AbstractUdfStreamOperator;
import org.apache.flink.streaming.api.operators.ProcessOperator;
import org.apache.flink.streaming.api.operators.SimpleOperatorFactory;
import org.apache.flink.streaming.api.operators.StreamFilter;
import org.apache.flink.streaming.api.operators.StreamFlatMap;
import org.apache.flink.streaming.api.operators.StreamMap;
import org.apache.flink.streaming.api.transformations.OneInputTransformation;
import org.apache.flink.streaming.api.transformations.PhysicalTransformation;

/**
 * Flink derives the ID of an operator without a uid from its place in a breadth-first walk of the
 * job, and from what is chained to it. So one more operator of ours can cut others off their state.
 */
final class GeneratedIds {
  private static final String FILE_MERGING = "execution.checkpointing.file-merging.enabled";
  private static final Set<Class<?>> PLAIN =
      Set.of(StreamMap.class, StreamFilter.class, StreamFlatMap.class, ProcessOperator.class);

  private GeneratedIds() {}

  /** Whether every operator that may have state keeps its ID if one is chained to the stream. */
  static boolean surviveOperatorAfter(DataStream<?> input) {
    Set<Transformation<?>> steps =
        new HashSet<>(input.getTransformation().getTransitivePredecessors());
    boolean line = steps.stream().allMatch(step -> step.getInputs().size() <= 1);
    Set<Transformation<?>> unaffected = line ? before(input.getTransformation()) : Set.of();
    input
        .getExecutionEnvironment()
        .getTransformations()
        .forEach(step -> steps.addAll(step.getTransitivePredecessors()));
    // Checkpoints of merged files give every operator a state.
    boolean merging =
        Boolean.parseBoolean(JobChecks.configuration(input).toMap().get(FILE_MERGING));
    return steps.stream()
        .filter(step -> step instanceof PhysicalTransformation && step.getUid() == null)
        .allMatch(step -> unaffected.contains(step) || (!merging && stateless(step)));
  }

  /** All that comes before the operator that makes the stream. */
  private static Set<Transformation<?>> before(Transformation<?> stream) {
    Transformation<?> last = stream;
    while (!(last instanceof PhysicalTransformation) && !last.getInputs().isEmpty()) {
      last = last.getInputs().get(0);
    }
    Set<Transformation<?>> before = new HashSet<>(last.getTransitivePredecessors());
    before.remove(last);
    return before;
  }

  @SuppressWarnings("deprecation") // Users may still implement it.
  private static boolean stateless(Transformation<?> step) {
    return step instanceof OneInputTransformation<?, ?> one
        && one.getStateKeySelector() == null
        && one.getOperatorFactory() instanceof SimpleOperatorFactory<?> factory
        && PLAIN.contains(factory.getOperator().getClass())
        && factory.getOperator() instanceof AbstractUdfStreamOperator<?, ?> operator
        && !(operator.getUserFunction() instanceof CheckpointedFunction)
        && !(operator.getUserFunction() instanceof ListCheckpointed);
  }
}

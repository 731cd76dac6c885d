package io.lineagesink.internal.stock;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.lineagesink.internal.protocol.Target;
import io.lineagesink.internal.protocol.Written;
import io.lineagesink.internal.table.IcebergFiles;
import io.lineagesink.testing.Blueprint;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.streaming.api.connector.sink2.SupportsPreCommitTopology;
import org.apache.flink.streaming.api.datastream.DataStreamSink;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.streaming.api.graph.StreamGraphHasherV2;
import org.apache.flink.streaming.api.graph.StreamNode;
import org.apache.flink.streaming.api.lineage.LineageDataset;
import org.apache.flink.streaming.api.lineage.LineageVertex;
import org.apache.flink.table.data.RowData;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.DistributionMode;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.flink.CatalogLoader;
import org.apache.iceberg.flink.sink.IcebergSink;
import org.apache.iceberg.flink.sink.WriteResultSerializer;
import org.apache.iceberg.io.WriteResult;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Pins what we assume of the stock sinks, and what happens when an assumption fails. */
class StockContractTest {
  private static CatalogLoader catalog;

  private final Blueprint job = new Blueprint(catalog);

  @BeforeAll
  static void createTable(@TempDir Path directory) {
    catalog = Blueprint.catalog("lake", directory);
  }

  @Test
  void theSingleTableSinkIsOneTransformationThatCanBeTakenOut() {
    StockGraph<RowData> graph = StockGraph.capture(job.env(), job.stock()::append);

    assertThat(graph.sink()).isInstanceOf(IcebergSink.class);
    assertThat(graph.resultProducers()).isEmpty();
    assertThat(job.uids()).isEmpty();
  }

  @Test
  void theDynamicSinkHasOneWriterOutsideItself() {
    assertThat(captureDynamic().resultProducers())
        .map(Transformation::getUid)
        .containsExactly("p--forward-writer");
  }

  @Test
  void aDynamicResultIsTableBranchSpecAndWriteResult() throws IOException {
    DataFile file =
        DataFiles.builder(PartitionSpec.unpartitioned())
            .withPath("/data/one.parquet")
            .withFileSizeInBytes(10)
            .withRecordCount(3)
            .build();
    DataOutputSerializer bytes = new DataOutputSerializer(64);
    bytes.writeUTF("db.t");
    bytes.writeUTF("audit");
    bytes.writeInt(0);
    bytes.write(
        new WriteResultSerializer().serialize(WriteResult.builder().addDataFiles(file).build()));
    Sink<?> stock = captureDynamic().sink();
    Object result =
        ((SupportsPreCommitTopology<?, ?>) stock)
            .getWriteResultSerializer()
            .deserialize(1, bytes.getCopyOfBuffer());

    assertThat(new DynamicResultReader(stock).read(result))
        .isEqualTo(new Written(new Target("db.t", "audit"), List.of(IcebergFiles.toPending(file))));
  }

  @Test
  void anotherVersionOfDynamicResultsIsRefused() {
    SimpleVersionedSerializer<?> versionTwo = answering(2, SimpleVersionedSerializer.class);
    Sink<?> sink = answering(versionTwo, Sink.class, SupportsPreCommitTopology.class);

    assertThatThrownBy(() -> new DynamicResultReader(sink))
        .hasMessageContainingAll("format version 1", "Use iceberg-flink-runtime 1.11.x or 1.12.x");
  }

  @Test
  void aSinkOfAnotherShapeIsRefused() {
    assertThatThrownBy(
            () -> StockGraph.capture(job.env(), () -> job.ids().sinkTo(new DiscardingSink<>())))
        .hasMessageContaining("writers without state, an aggregator and a committer");
    assertThatThrownBy(() -> StockGraph.capture(job.env(), () -> job.ids().print()))
        .hasMessageContaining("adds one Sink V2");
  }

  @Test
  void anUntestedIcebergIsRefused() {
    assertThatThrownBy(() -> StockContract.checkIcebergVersion("1.10.1"))
        .hasMessageContaining("does not work with Iceberg 1.10.1");
    assertThatCode(() -> StockContract.checkIcebergVersion("1.12.3-vendor"))
        .doesNotThrowAnyException();
  }

  /** Uids are a stored format. */
  @Test
  void theSingleTableSinkKeepsTheStockUidsButForTheAggregator() {
    Blueprint stock = new Blueprint(catalog);
    stock.stock().uidSuffix("s").append();
    job.ours().uidSuffix("s").append();

    assertThat(stock.uids())
        .containsExactlyInAnyOrder("s", "s: Sink pre-commit aggregator: s", "Sink Committer: s");
    assertThat(job.uids())
        .containsExactlyInAnyOrder("s", "s: lineage-committer", "Sink Committer: s");
  }

  /** Another sink's aggregator as its second ID would make Flink skip our own state. */
  @Test
  void ourOperatorAnswersOnlyToTheAggregatorThatItReplaces() {
    job.ours().uidSuffix("s").append().uid("renamed");
    byte[] id =
        StreamGraphHasherV2.generateUserSpecifiedHash("renamed: Sink pre-commit aggregator: s");

    assertThat(job.graph().getStreamNodes())
        .map(StreamNode::getUserHash)
        .filteredOn(Objects::nonNull)
        .containsExactly(HexFormat.of().formatHex(id));
  }

  @Test
  void theDynamicSinkKeepsEveryStockUid() {
    Blueprint stock = new Blueprint(catalog);
    stock.stockDynamic().uidPrefix("p").append();
    job.oursDynamic().uidPrefix("p").append();

    assertThat(job.uids())
        .containsAll(stock.uids())
        .contains("p--sink: lineage-committer")
        .hasSize(stock.uids().size() + 1);
  }

  @Test
  void sinksWithoutAUidSettingAreNumbered() {
    job.ours().append();
    job.ours().append();
    job.oursDynamic().append().uid("renamed");
    job.oursDynamic().append();

    assertThat(job.uids())
        .doesNotHaveDuplicates()
        .contains(
            "lake.db.t: lineage-committer",
            "lake.db.t#2: lineage-committer",
            "#2--sink: lineage-committer");
  }

  @Test
  void theWritersKeepTheirParallelismAndTheCommitterHasOne() {
    job.ours().uidSuffix("s").writeParallelism(5).append();

    assertThat(job.graph().getStreamNodes())
        .extracting(StreamNode::getOperatorName, StreamNode::getParallelism)
        .contains(tuple("s: Writer", 5), tuple("s: Lineage committer", 1));
  }

  @ParameterizedTest
  @CsvSource({
    "pipeline.generic-types, Generic types have been disabled",
    "pipeline.auto-generate-uids, Auto generated UIDs have been disabled"
  })
  void rangeDistributionWorksWhereTheStockOneFails(String setting, String stockError) {
    Blueprint stock = new Blueprint(catalog, setting, "false");
    stock.stock().distributionMode(DistributionMode.RANGE).append();
    Blueprint ours = new Blueprint(catalog, setting, "false");
    ours.ours().distributionMode(DistributionMode.RANGE).append();

    assertThatThrownBy(stock::graph).hasMessageContaining(stockError);
    assertThat(ours.uids()).contains("lake.db.t: shuffle-");
  }

  @Test
  void flinkLearnsWhichTableIsWritten() {
    job.ours().append();

    assertThat(job.graph().getLineageGraph().sinks())
        .flatMap(LineageVertex::datasets)
        .extracting(LineageDataset::name, LineageDataset::namespace)
        .containsExactly(
            tuple("lake.db.t", catalog.loadCatalog().loadTable(Blueprint.TABLE).location()));
  }

  @SuppressWarnings("unchecked")
  private StockGraph<Object> captureDynamic() {
    return StockGraph.capture(
        job.env(),
        () ->
            (DataStreamSink<Object>)
                (DataStreamSink<?>) job.stockDynamic().uidPrefix("p").append());
  }

  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
  private static <T> T answering(Object answer, Class<?>... types) {
    return (T)
        Proxy.newProxyInstance(
            types[0].getClassLoader(), types, (self, method, arguments) -> answer);
  }
}

package io.lineagesink.cli.internal.audit;

import io.lineagesink.cli.internal.catalog.Branch;
import io.lineagesink.internal.protocol.Ancestry;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import javax.annotation.Nullable;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.io.FileIO;

/**
 * Finds the files that a branch lists more than once, in time linear in the number of listings.
 *
 * <p>A first pass keeps 8 bytes for each listing. A second reads only the manifests in which those
 * repeat, and compares the paths themselves. The first pass is remembered, so that inspecting the
 * same branch again is quick enough to fit between the commits of a running job.
 */
public final class Inspector {
  private final Workers workers;
  private final BiConsumer<FileId, Listing> visitor;

  private final Set<Long> readSnapshots = ConcurrentHashMap.newKeySet();
  private final Map<String, ManifestFile> allManifests = new ConcurrentHashMap<>();
  private final Map<String, Scan> scans = new ConcurrentHashMap<>();
  @Nullable private Long lastTip;

  /** The fingerprints of one manifest. */
  @SuppressWarnings("ArrayRecordComponent") // never compared, and boxing would treble the memory
  private record Scan(long[] live, long[] removed) {
    static final Scan EMPTY = new Scan(new long[0], new long[0]);
  }

  /** The visitor sees each current listing and each retained removal once, from any thread. */
  public Inspector(Workers workers, BiConsumer<FileId, Listing> visitor) {
    this.workers = workers;
    this.visitor = visitor;
  }

  public Inspection inspect(Branch branch) {
    Long tip = branch.tip();
    if (!Ancestry.ids(branch.metadata(), tip).contains(lastTip)) {
      readSnapshots.clear();
      allManifests.clear();
      scans.clear();
    }
    lastTip = tip;
    List<Inspection.Damage> damage = Collections.synchronizedList(new ArrayList<>());
    List<ManifestFile> current = readLists(branch, damage);
    Set<String> currentPaths = current.stream().map(ManifestFile::path).collect(Collectors.toSet());
    Map<String, String> broken = scanManifests(branch.io(), currentPaths);
    damage.addAll(attribute(broken, branch));
    damage.sort(Comparator.comparing(Inspection.Damage::path));

    Fingerprints seen = new Fingerprints();
    Fingerprints suspects = new Fingerprints();
    long listings = 0;
    // By the list, not by path: a snapshot can list a whole manifest twice.
    for (ManifestFile manifest : current) {
      long[] live = scanOf(manifest).live();
      listings += live.length;
      note(live, seen, suspects);
    }
    scans.values().forEach(scan -> note(scan.removed(), seen, suspects));
    return new Inspection(current, listings, repeats(branch, current, suspects), damage);
  }

  private static void note(long[] fingerprints, Fingerprints seen, Fingerprints suspects) {
    for (long fingerprint : fingerprints) {
      if (!seen.add(fingerprint)) {
        suspects.add(fingerprint);
      }
    }
  }

  private Scan scanOf(ManifestFile manifest) {
    return scans.getOrDefault(manifest.path(), Scan.EMPTY);
  }

  /** Collects the manifests of all retained snapshots, and returns those of the current one. */
  private List<ManifestFile> readLists(Branch branch, List<Inspection.Damage> damage) {
    List<ManifestFile> current = new CopyOnWriteArrayList<>();
    Long tip = branch.tip();
    List<Snapshot> unread =
        branch.snapshots().stream()
            .filter(
                it ->
                    Objects.equals(tip, it.snapshotId())
                        || !readSnapshots.contains(it.snapshotId()))
            .toList();
    workers.forEach(
        "Reading snapshots",
        unread,
        snapshot -> {
          try {
            List<ManifestFile> manifests = Manifests.of(snapshot, branch.io());
            manifests.forEach(manifest -> allManifests.putIfAbsent(manifest.path(), manifest));
            readSnapshots.add(snapshot.snapshotId());
            if (Objects.equals(tip, snapshot.snapshotId())) {
              current.addAll(manifests);
            }
          } catch (RuntimeException e) {
            String path = snapshot.manifestListLocation();
            String reason = "its manifest list " + Manifests.diagnose(path, branch.io(), e);
            damage.add(new Inspection.Damage(path, reason, List.of(snapshot.snapshotId())));
          }
        });
    return current;
  }

  /** The first pass. Returns why manifests cannot be read, by their paths. */
  private Map<String, String> scanManifests(FileIO io, Set<String> currentPaths) {
    Map<String, String> broken = new ConcurrentHashMap<>();
    workers.forEach(
        "Reading manifests",
        allManifests.values().stream().filter(it -> !scans.containsKey(it.path())).toList(),
        manifest -> {
          try {
            scans.put(manifest.path(), scan(manifest, currentPaths.contains(manifest.path()), io));
          } catch (RuntimeException e) {
            broken.put(manifest.path(), Manifests.diagnose(manifest.path(), io, e));
          }
        });
    return broken;
  }

  private Scan scan(ManifestFile manifest, boolean current, FileIO io) {
    if (!current && !manifest.hasDeletedFiles()) {
      // Merges copy the same listings again and again: reading them all would not be linear.
      if (io.newInputFile(manifest.path()).getLength() < manifest.length()) {
        throw new IllegalStateException("The manifest ends early: " + manifest.path());
      }
      return Scan.EMPTY;
    }
    LongStream.Builder live = LongStream.builder();
    LongStream.Builder removed = LongStream.builder();
    Manifests.read(
        manifest,
        -1,
        io,
        (file, listing) -> {
          if (current || !listing.live()) {
            (listing.live() ? live : removed).add(file.fingerprint());
            visitor.accept(file, listing);
          }
        });
    return new Scan(live.build().toArray(), removed.build().toArray());
  }

  /** Finds the snapshots that need the broken manifests. */
  private List<Inspection.Damage> attribute(Map<String, String> broken, Branch branch) {
    if (broken.isEmpty()) {
      return List.of();
    }
    Map<String, Set<Long>> users = new ConcurrentHashMap<>();
    List<Snapshot> readable =
        branch.snapshots().stream().filter(it -> readSnapshots.contains(it.snapshotId())).toList();
    workers.forEach(
        "Tracing damage",
        readable,
        snapshot ->
            Manifests.of(snapshot, branch.io()).stream()
                .map(ManifestFile::path)
                .filter(broken::containsKey)
                .forEach(
                    path ->
                        users
                            .computeIfAbsent(path, unused -> ConcurrentHashMap.newKeySet())
                            .add(snapshot.snapshotId())));
    List<Inspection.Damage> damage = new ArrayList<>();
    users.forEach(
        (path, ids) -> {
          List<Long> ordered =
              readable.stream().map(Snapshot::snapshotId).filter(ids::contains).toList();
          damage.add(new Inspection.Damage(path, "a manifest " + broken.get(path), ordered));
        });
    return damage;
  }

  /** The second pass. */
  private List<Inspection.Repeat> repeats(
      Branch branch, List<ManifestFile> current, Fingerprints suspects) {
    Map<FileId, List<Listing>> entries = new ConcurrentHashMap<>();
    BiConsumer<FileId, Listing> collect =
        (file, listing) -> {
          // Listings count in the current snapshot, and removals in each manifest, once.
          if (listing.live() == (listing.manifest() >= 0)
              && suspects.contains(file.fingerprint())) {
            entries.compute(
                file,
                (key, known) -> {
                  List<Listing> all = known == null ? new ArrayList<>(2) : known;
                  all.add(listing);
                  return all;
                });
          }
        };
    List<Runnable> reads = new ArrayList<>();
    for (int i = 0; i < current.size(); i++) {
      int index = i;
      if (Arrays.stream(scanOf(current.get(i)).live()).anyMatch(suspects::contains)) {
        reads.add(() -> Manifests.read(current.get(index), index, branch.io(), collect));
      }
    }
    for (ManifestFile manifest : allManifests.values()) {
      if (Arrays.stream(scanOf(manifest).removed()).anyMatch(suspects::contains)) {
        reads.add(() -> Manifests.read(manifest, -1, branch.io(), collect));
      }
    }
    workers.forEach("Comparing listings", reads, Runnable::run);

    Comparator<Listing> oldestFirst = oldestFirst(branch);
    List<Inspection.Repeat> repeats = new ArrayList<>();
    entries.forEach(
        (file, all) -> {
          if (all.size() > 1) {
            all.sort(oldestFirst);
            repeats.add(new Inspection.Repeat(file, all));
          }
        });
    return repeats;
  }

  /** On format v1 every sequence number is 0. An expired snapshot is older than any other. */
  private static Comparator<Listing> oldestFirst(Branch branch) {
    Map<Long, Integer> order = new HashMap<>();
    branch.snapshots().forEach(snapshot -> order.put(snapshot.snapshotId(), order.size()));
    return Comparator.comparingLong(Listing::sequence)
        .thenComparingInt(listing -> order.getOrDefault(listing.snapshotId(), -1))
        // Iceberg puts new manifests, and the entries of new manifests, in front.
        .thenComparingInt(listing -> -listing.manifest())
        .thenComparingInt(listing -> -listing.position());
  }
}

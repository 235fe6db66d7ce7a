package pulumiflink;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.apache.flink.core.fs.FileStatus;
import org.apache.flink.core.fs.Path;
import org.apache.flink.runtime.checkpoint.Checkpoints;
import org.apache.flink.runtime.checkpoint.OperatorState;
import org.apache.flink.runtime.checkpoint.OperatorSubtaskState;
import org.apache.flink.runtime.checkpoint.metadata.CheckpointMetadata;
import org.apache.flink.runtime.jobgraph.JobVertex;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.node.ArrayNode;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.node.ObjectNode;

/** The metadata of a savepoint or checkpoint, and what in it Flink would refuse to give to a job. */
final class SavedState {
    /** A pod's report must fit in its termination message. */
    private static final int MOST_MISFITS = 10;
    /** A running job deletes each checkpoint when the next is complete. */
    private static final int LISTINGS = 3;

    private final CheckpointMetadata metadata;

    private SavedState(CheckpointMetadata metadata) {
        this.metadata = metadata;
    }

    /** Each path is a savepoint, a checkpoint, or a job's folder of checkpoints. Returns null if none has state. */
    static SavedState firstOf(List<String> paths) throws IOException {
        for (String text : paths) {
            Path path = new Path(text.replaceFirst("/_metadata$", ""));
            SavedState state = at(path);
            for (int listing = 0; state == null && listing < LISTINGS; listing++) state = newestIn(path);
            if (state != null) return state;
        }
        return null;
    }

    private static SavedState newestIn(Path folder) throws IOException {
        FileStatus[] entries = folder.getFileSystem().exists(folder) ? folder.getFileSystem().listStatus(folder) : null;
        if (entries == null) return null;
        Path[] checkpoints = Arrays.stream(entries)
                .map(FileStatus::getPath)
                .filter(path -> path.getName().matches("chk-\\d+"))
                .sorted(Comparator.comparing((Path path) -> Long.valueOf(path.getName().substring(4))).reversed())
                .toArray(Path[]::new);
        for (Path checkpoint : checkpoints) {
            SavedState state = at(checkpoint);
            if (state != null) return state;
        }
        return null;
    }

    private static SavedState at(Path folder) throws IOException {
        Path file = new Path(folder, "_metadata");
        if (!file.getFileSystem().exists(file)) return null;
        try (DataInputStream in = new DataInputStream(new BufferedInputStream(file.getFileSystem().open(file)))) {
            return new SavedState(Checkpoints.loadCheckpointMetadata(in, SavedState.class.getClassLoader(), folder.toString()));
        } catch (FileNotFoundException | EOFException deletedOrUnfinished) {
            return null;
        }
    }

    void addMisfits(Operators operators, ArrayNode misfits) {
        for (OperatorState state : metadata.getOperatorStates()) {
            String id = state.getOperatorID().toHexString();
            JobVertex vertex = operators.vertexOf(id);
            String kind = hasOwnState(state) ? misfitOf(state, vertex) : null;
            if (kind == null || misfits.size() == MOST_MISFITS) continue;
            ObjectNode misfit = misfits.addObject().put("kind", kind).put("id", id).put("saved", state.getMaxParallelism());
            misfit.put("name", vertex == null ? savedName(state) : operators.nameOf(id));
            if (vertex != null) misfit.put("wanted", kind.equals("parallelism") ? vertex.getParallelism() : vertex.getMaxParallelism());
        }
    }

    private static String misfitOf(OperatorState state, JobVertex vertex) {
        if (vertex == null) return "gone";
        boolean isMaximumSet = vertex.getMaxParallelism() > 0;
        if (isMaximumSet && vertex.getMaxParallelism() != state.getMaxParallelism()) return "maxParallelism";
        return vertex.getParallelism() > state.getMaxParallelism() ? "parallelism" : null;
    }

    /** The records in flight that an unaligned checkpoint holds are in no savepoint. */
    private static boolean hasOwnState(OperatorState state) {
        return state.getCoordinatorState() != null || state.getStates().stream().anyMatch(SavedState::hasOwnState);
    }

    private static boolean hasOwnState(OperatorSubtaskState state) {
        return state.getManagedKeyedState().hasState()
                || state.getRawKeyedState().hasState()
                || state.getManagedOperatorState().hasState()
                || state.getRawOperatorState().hasState();
    }

    /** Only Flink 2 saves an operator's name with its state. */
    private static String savedName(OperatorState state) {
        try {
            Optional<?> name = (Optional<?>) OperatorState.class.getMethod("getOperatorName").invoke(state);
            Optional<?> uid = (Optional<?>) OperatorState.class.getMethod("getOperatorUid").invoke(state);
            return name.map(text -> Operators.describe((String) text, (String) uid.orElse(null))).orElse(null);
        } catch (ReflectiveOperationException beforeFlink2) {
            return null;
        }
    }
}

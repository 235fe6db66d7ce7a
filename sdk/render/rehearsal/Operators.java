package pulumiflink;

import java.util.HashMap;
import java.util.Map;
import org.apache.flink.api.dag.Pipeline;
import org.apache.flink.client.FlinkPipelineTranslationUtil;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.runtime.OperatorIDPair;
import org.apache.flink.runtime.jobgraph.JobVertex;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.streaming.api.graph.StreamGraphHasherV2;
import org.apache.flink.streaming.api.graph.StreamNode;

/** A job's operators, by the ids under which Flink saves their state. */
final class Operators {
    private static final int LONGEST_NAME = 100;

    private final Map<String, JobVertex> vertices = new HashMap<>();
    private final Map<String, String> names = new HashMap<>();

    Operators(Pipeline pipeline, Configuration configuration, ClassLoader userCode) {
        int parallelism = configuration.get(CoreOptions.DEFAULT_PARALLELISM);
        for (JobVertex vertex : FlinkPipelineTranslationUtil.getJobGraph(userCode, pipeline, configuration, parallelism).getVertices()) {
            for (OperatorIDPair ids : vertex.getOperatorIDs()) {
                vertices.put(ids.getGeneratedOperatorID().toHexString(), vertex);
                ids.getUserDefinedOperatorID().ifPresent(id -> vertices.put(id.toHexString(), vertex));
            }
        }
        if (!(pipeline instanceof StreamGraph)) return;
        StreamGraph graph = (StreamGraph) pipeline;
        new StreamGraphHasherV2().traverseStreamGraphAndGenerateHashes(graph).forEach((id, hash) -> {
            StreamNode node = graph.getStreamNode(id);
            names.put(new OperatorID(hash).toHexString(), describe(node.getOperatorName(), node.getTransformationUID()));
        });
    }

    static String describe(String name, String uid) {
        String shown = name.length() > LONGEST_NAME ? name.substring(0, LONGEST_NAME) + "..." : name;
        return "\"" + shown + "\" (" + (uid == null ? "no uid" : "uid \"" + uid + "\"") + ")";
    }

    /** The chain of operators that it runs in, or null if the job has no such operator. */
    JobVertex vertexOf(String id) {
        return vertices.get(id);
    }

    String nameOf(String id) {
        return names.get(id);
    }
}

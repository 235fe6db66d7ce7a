import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** A good job whose main() needs something that only its JobManager's pod has. */
public class OnlyInItsJobManager {
    public static void main(String[] args) throws Exception {
        if (System.getenv("HOSTNAME").contains("rehearsal")) throw new IllegalStateException("There is no sidecar.");
        var env = StreamExecutionEnvironment.getExecutionEnvironment();
        env.fromSequence(1, Long.MAX_VALUE - 1).map(n -> { Thread.sleep(100); return "count=" + n; }).print();
        env.execute("only in its JobManager");
    }
}

import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** A careless job: a task, or with the argument "main" its main(), throws an exception that quotes its secrets. */
public class Leaky {
    public static void main(String[] args) throws Exception {
        if (args.length > 0) fail();
        var env = StreamExecutionEnvironment.getExecutionEnvironment();
        env.fromSequence(1, Long.MAX_VALUE - 1).map(n -> fail()).print();
        env.execute("leaky");
    }

    private static String fail() {
        var jaas = System.getenv("KAFKA_JAAS_CONFIG");
        throw new IllegalStateException(
                "long " + System.getenv("LONG") + ", own " + System.getenv("OWN") + ", login " + jaas.split("\"")[3] + ".");
    }
}

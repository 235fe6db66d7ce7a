import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.TableConfig;

/**
 * Tries many configurations in one JVM. Each line of input is "read" or "run" and key=value pairs, separated by tabs.
 * "run" also runs a job with state on a local cluster. Each line of output is "accepted", or "refused" and the reason.
 */
public class TrySettings {
    public static void main(String[] args) throws Exception {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line; (line = input.readLine()) != null; ) {
            String[] fields = line.split("\t");
            Configuration configuration = new Configuration();
            for (int index = 1; index < fields.length; index++) {
                String[] pair = fields[index].split("=", 2);
                configuration.setString(pair[0], pair[1]);
            }
            try {
                read(configuration);
                if (fields[0].equals("run")) run(configuration);
                System.out.println("accepted");
            } catch (Exception failure) {
                Throwable cause = failure;
                while (cause.getCause() != null) cause = cause.getCause();
                System.out.println("refused " + cause.toString().replaceAll("\\s+", " "));
            }
        }
        System.exit(0);
    }

    private static void read(Configuration configuration) {
        configuration.get(PipelineOptions.GLOBAL_JOB_PARAMETERS);
        configuration.get(PipelineOptions.CLASSPATHS);
        TableConfig tables = TableConfig.getDefault();
        tables.addConfiguration(configuration);
        tables.getLocalTimeZone();
    }

    private static void run(Configuration configuration) throws Exception {
        for (String key : new String[] {"jobmanager.bind-host", "taskmanager.bind-host", "rest.bind-address"}) {
            configuration.setString(key, "localhost");
        }
        StreamExecutionEnvironment environment = StreamExecutionEnvironment.getExecutionEnvironment(configuration);
        environment.fromSequence(1, 3).keyBy(number -> number).reduce(Long::sum).filter(sum -> false).print();
        // With some faults, the cluster never answers.
        FutureTask<Object> job = new FutureTask<>(environment::execute);
        new Thread(job).start();
        job.get(20, TimeUnit.SECONDS);
    }
}

package pulumiflink;

import java.io.IOException;
import java.lang.instrument.Instrumentation;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.jobgraph.SavepointRestoreSettings;

/**
 * A Java agent that holds a JobManager's job until a file says what it starts from. It holds the job after its submission
 * and before its execution graph exists, so nothing of the job runs, however its main() is written.
 * scripts/java-jar compiles this folder into holdJar.json, and sdk/render/hold.ts has the other side of these constants.
 */
public final class Hold {
    /** The restore path in the JobManager's arguments. Without this agent, the job would fail on it and not run. */
    private static final String HELD = "held-until-handover";
    private static final String EMPTY = "empty";
    private static final String THREAD_NAME = "pulumi-flink-hold";
    private static final long POLL_MS = 10;

    private static Path handover;

    private Hold() {}

    /** The argument is the file. A TaskManager has none. An exception here keeps the JVM from starting. */
    public static void premain(String file, Instrumentation instrumentation) throws ClassNotFoundException {
        if (file != null) {
            handover = Paths.get(file);
            HoldCall.install(instrumentation);
        }
        Preload.start(file == null ? Preload.TASK_MANAGER : Preload.JOB_MANAGER);
    }

    /** The thread's name tells the library that the job has got here. */
    public static void await(JobGraph graph) throws IOException, InterruptedException {
        Thread thread = Thread.currentThread();
        String name = thread.getName();
        String state = readHandover();
        try {
            thread.setName(THREAD_NAME);
            for (; state.isEmpty(); state = readHandover()) Thread.sleep(POLL_MS);
        } finally {
            thread.setName(name);
        }
        SavepointRestoreSettings settings = graph.getSavepointRestoreSettings();
        if (HELD.equals(settings.getRestorePath())) graph.setSavepointRestoreSettings(withState(settings, state));
    }

    private static String readHandover() throws IOException {
        try {
            return new String(Files.readAllBytes(handover), StandardCharsets.UTF_8);
        } catch (NoSuchFileException beingReplaced) {
            return "";
        }
    }

    /** Goes through a configuration, as the names of the other settings differ between versions of Flink. */
    private static SavepointRestoreSettings withState(SavepointRestoreSettings settings, String state) {
        if (state.equals(EMPTY)) return SavepointRestoreSettings.none();
        Configuration configuration = new Configuration();
        SavepointRestoreSettings.toConfiguration(settings, configuration);
        Map<String, String> values = configuration.toMap();
        values.replaceAll((key, value) -> value.equals(HELD) ? state : value);
        return SavepointRestoreSettings.fromConfiguration(Configuration.fromMap(values));
    }
}

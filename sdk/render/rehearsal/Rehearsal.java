package pulumiflink;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.flink.client.program.DefaultPackagedProgramRetriever;
import org.apache.flink.client.program.PackagedProgram;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.GlobalConfiguration;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.plugin.PluginUtils;
import org.apache.flink.runtime.security.SecurityConfiguration;
import org.apache.flink.runtime.security.SecurityUtils;
import org.apache.flink.runtime.util.EnvironmentInformation;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.ObjectMapper;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.node.ObjectNode;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * Runs a job's main() up to execute(), and compares its operators with saved state. It only reports what it finds.
 * scripts/java-jar compiles this folder into rehearsalJar.json.
 *
 * <p>The first argument is the request, as JSON in Base64. In a pod, the second is the file for the report. On a session
 * cluster, an exception carries the report. sdk/render/rehearsal.ts has the types of both.
 */
public final class Rehearsal {
    private static final ObjectMapper JSON = new ObjectMapper();

    private Rehearsal() {}

    public static void main(String[] args) throws Exception {
        JsonNode request = JSON.readTree(Base64.getDecoder().decode(args[0]));
        if (args.length > 1) inPod(request, args[1]);
        else onSessionCluster(request);
    }

    private static void inPod(JsonNode request, String reportFile) throws Exception {
        Configuration configuration = configured(GlobalConfiguration.loadConfiguration(), request);
        FileSystem.initialize(configuration, PluginUtils.createPluginManagerFromRootFolder(configuration));
        SecurityUtils.install(new SecurityConfiguration(configuration));
        File libraries = new File(request.path("libraries").asText());
        File jar = request.has("jar") ? new File(request.path("jar").asText()) : null;
        HeldProgram held = new HeldProgram(configuration, () -> program(libraries.isDirectory() ? libraries : null, jar, request, configuration));
        PythonOutput python = request.path("isPython").asBoolean() ? new PythonOutput(System.out) : null;
        if (python != null) System.setOut(python);
        ObjectNode report = SecurityUtils.getInstalledContext().runSecured(() -> rehearse(held, request, python));
        Files.write(Paths.get(reportFile), JSON.writeValueAsBytes(report));
        // Nothing of the job runs after execute(), not even its shutdown hooks.
        Runtime.getRuntime().halt(0);
    }

    private static void onSessionCluster(JsonNode request) throws Exception {
        Configuration ofCluster = (Configuration) StreamExecutionEnvironment.getExecutionEnvironment().getConfiguration();
        Configuration configuration = configured(ofCluster, request);
        File ownJar = new File(Rehearsal.class.getProtectionDomain().getCodeSource().getLocation().toURI());
        File jar = new File(ownJar.getParentFile(), request.path("jar").asText());
        if (!jar.isFile()) throw new IllegalStateException("The job's jar is gone.");
        try (HeldProgram held = new HeldProgram(configuration, () -> program(null, jar, request, configuration))) {
            byte[] report = JSON.writeValueAsBytes(rehearse(held, request, null));
            throw new IllegalStateException("A rehearsal has ended, with the report " + Base64.getEncoder().encodeToString(report));
        }
    }

    private static Configuration configured(Configuration base, JsonNode request) {
        Configuration configuration = new Configuration(base);
        request.path("configuration").fields().forEachRemaining(entry -> configuration.setString(entry.getKey(), entry.getValue().asText()));
        configuration.setString("execution.target", HeldProgram.TARGET);
        return configuration;
    }

    private static PackagedProgram program(File libraries, File jar, JsonNode request, Configuration configuration) throws Exception {
        String[] args = texts(request.path("args")).toArray(new String[0]);
        String entryClass = request.path("entryClass").asText(null);
        return DefaultPackagedProgramRetriever.create(libraries, jar, entryClass, args, configuration).getPackagedProgram();
    }

    private static ObjectNode rehearse(HeldProgram held, JsonNode request, PythonOutput python) throws InterruptedException {
        ObjectNode report = JSON.createObjectNode().put("flinkVersion", EnvironmentInformation.getVersion());
        Operators operators;
        try {
            operators = held.start().get(request.path("timeoutMs").asLong(), TimeUnit.MILLISECONDS);
        } catch (TimeoutException slow) {
            return report.put("main", "timed-out");
        } catch (ExecutionException failed) {
            if (isOwnLinkageError(failed.getCause())) return report.put("main", "unsupported");
            if (python != null) report.put("pythonOutput", python.endingOf(failed));
            return report.put("main", "threw").put("trace", Traces.shortTraceOf(failed.getCause()));
        }
        if (operators == null) return report.put("main", "returned");

        ObjectNode names = report.put("main", "executed").putObject("names");
        for (String id : texts(request.path("operatorsToName"))) names.put(id, operators.nameOf(id));
        try {
            SavedState state = SavedState.firstOf(texts(request.path("states")));
            if (state != null) state.addMisfits(operators, report.putArray("misfits"));
        } catch (Exception | LinkageError unreadable) {
            report.put("unreadableState", Traces.shortTraceOf(unreadable));
        }
        return report;
    }

    private static boolean isOwnLinkageError(Throwable failure) {
        StackTraceElement[] frames = failure.getStackTrace();
        boolean isOwn = frames.length > 0 && frames[0].getClassName().matches("pulumiflink\\.(Rehearsal|HeldProgram|Operators)");
        return failure instanceof LinkageError && isOwn;
    }

    private static List<String> texts(JsonNode array) {
        List<String> texts = new ArrayList<>();
        array.forEach(item -> texts.add(item.asText()));
        return texts;
    }
}

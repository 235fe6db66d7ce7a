package pulumiflink;

import java.io.File;
import java.io.IOException;
import java.net.URISyntaxException;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.regex.Pattern;
import org.apache.flink.runtime.jobgraph.JobGraph;

/** Loads the classes that starting a job needs while the old job still runs, which takes about a quarter off the gap. */
final class Preload {
    static final String JOB_MANAGER =
            "runtime/(checkpoint|executiongraph|scheduler|operators/coordination|jobmaster|deployment|source)/.*|runtime/state/[^/]*";
    static final String TASK_MANAGER = "runtime/(state|checkpoint|io/network|taskmanager|deployment|shuffle|metrics/groups)/.*"
            + "|streaming/(api/operators|runtime/(io|tasks))/.*|api/(common/(state|eventtime|typeutils)|java/typeutils|connector)/.*";

    private Preload() {}

    /** The argument matches a class file's path below org/apache/flink. */
    static void start(String paths) {
        Pattern pattern = Pattern.compile("org/apache/flink/(" + paths + ")\\.class");
        Thread thread = new Thread(() -> loadAll(pattern), "pulumi-flink-preload");
        thread.setDaemon(true);
        thread.start();
    }

    private static void loadAll(Pattern pattern) {
        try (JarFile jar = new JarFile(new File(JobGraph.class.getProtectionDomain().getCodeSource().getLocation().toURI()))) {
            jar.stream().map(JarEntry::getName).filter(name -> pattern.matcher(name).matches()).forEach(Preload::load);
        } catch (IOException | URISyntaxException unreadable) {
            // The job then loads them itself.
        }
    }

    /** Asking for the constructors has the JVM verify the class, and runs none of its code. */
    private static void load(String file) {
        String name = file.substring(0, file.length() - ".class".length()).replace('/', '.');
        try {
            Class.forName(name, false, JobGraph.class.getClassLoader()).getConstructors();
        } catch (ClassNotFoundException | LinkageError needsOptionalLibrary) {
            // A job could not use it either.
        }
    }
}

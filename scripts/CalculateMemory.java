import java.io.*;
import java.lang.reflect.*;
import java.util.*;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.util.bash.BashJavaUtils;

/**
 * Runs the calculator that Flink's start scripts run, for many configurations in one JVM. Each line of input is a role
 * and key=value pairs, separated by tabs. Each line of output is the calculator's answer, or "refused" and its reason.
 */
public class CalculateMemory {
    public static void main(String[] args) throws Exception {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = input.readLine()) != null; ) {
            String[] fields = line.split("\t");
            Configuration configuration = new Configuration();
            for (int index = 1; index < fields.length; index++) {
                String[] pair = fields[index].split("=", 2);
                configuration.setString(pair[0], pair[1]);
            }
            System.out.println(calculate(fields[0], configuration));
        }
    }

    private static String calculate(String role, Configuration configuration) throws Exception {
        String name = role.equals("jobManager") ? "getJmResourceParams" : "getTmResourceParams";
        Method method = BashJavaUtils.class.getDeclaredMethod(name, Configuration.class);
        method.setAccessible(true);
        try {
            return method.invoke(null, configuration).toString();
        } catch (InvocationTargetException refusal) {
            return "refused " + refusal.getCause().toString().replace('\n', ' ');
        }
    }
}

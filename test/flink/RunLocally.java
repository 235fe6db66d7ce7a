import org.apache.flink.client.ClientUtils;
import org.apache.flink.client.program.PackagedProgram;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.GlobalConfiguration;
import org.apache.flink.core.execution.DefaultExecutorServiceLoader;

/** Runs the counter job in this process, with the configuration in FLINK_CONF_DIR. */
public class RunLocally {
    public static void main(String[] args) throws Exception {
        Configuration configuration = GlobalConfiguration.loadConfiguration();
        configuration.setString("execution.target", "local");
        configuration.setString("execution.attached", "true");
        configuration.setString("rest.bind-address", "127.0.0.1");
        PackagedProgram program = PackagedProgram.newBuilder().setEntryPointClassName("Counter").build();
        ClientUtils.executeProgram(new DefaultExecutorServiceLoader(), configuration, program, false, false);
    }
}

// A few lines of Java that use Flink's file systems in a pod. An image has no javac, but Flink's lib/ has Janino.
import { CONFIG_DIRECTORY } from "./objects";

export function withFileSystems(body: string, members = ""): string {
  return `import org.apache.flink.configuration.*;
import org.apache.flink.core.fs.*;
import org.apache.flink.core.plugin.PluginUtils;
public class Main {${members}
  public static void main(String[] args) throws Exception {
    Configuration configuration = GlobalConfiguration.loadConfiguration();
    FileSystem.initialize(configuration, PluginUtils.createPluginManagerFromRootFolder(configuration));
    ${body}
    System.exit(0);
  }
}`;
}

export const FLINK_JAVA = `FLINK_CONF_DIR=\${FLINK_CONF_DIR:-${CONFIG_DIRECTORY}} FLINK_PLUGINS_DIR=\${FLINK_PLUGINS_DIR:-/opt/flink/plugins} java`;

/** The start of a shell command that runs the text in `$program`. */
export const RUN_JAVA = `${FLINK_JAVA} -cp '/opt/flink/lib/*' org.codehaus.janino.SimpleCompiler <(printf %s "$program") Main`;

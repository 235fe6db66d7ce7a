import com.pulumi.Context;
import com.pulumi.Pulumi;
import com.pulumi.core.Either;
import com.pulumi.flink.FlinkApplication;
import com.pulumi.flink.FlinkApplicationArgs;
import com.pulumi.flink.inputs.JobArgs;
import com.pulumi.flink.inputs.ProcessArgs;
import com.pulumi.flink.inputs.ProcessResourcesArgs;
import com.pulumi.flink.inputs.StorageArgs;
import com.pulumi.kubernetes.Provider;
import com.pulumi.kubernetes.ProviderArgs;
import com.pulumi.resources.ComponentResourceOptions;
import java.util.Map;

public class Quickstart {
  public static void main(String[] args) {
    Pulumi.run(Quickstart::declare);
  }

  private static void declare(Context context) {
    var config = context.config();
    var jar = config.get("jar").orElse("/opt/flink/examples/streaming/TopSpeedWindowing.jar");

    // Without these two settings, it uses the current context of your kubeconfig.
    var provider = new Provider("cluster", ProviderArgs.builder()
        .kubeconfig(config.getSecret("kubeconfig").applyValue(text -> text.orElse("")))
        .namespace(config.get("namespace").orElse(""))
        .build());

    // Flink needs little CPU here, except while it starts.
    var size = ProcessArgs.builder()
        .resources(ProcessResourcesArgs.builder()
            .requests(Map.of("cpu", Either.ofLeft("200m"), "memory", Either.ofLeft("1Gi")))
            .limits(Map.of("cpu", Either.ofLeft("2"), "memory", Either.ofLeft("1Gi")))
            .build())
        .build();

    var application = new FlinkApplication("quickstart", FlinkApplicationArgs.builder()
        .image(config.get("image").orElse("flink:2.2.1"))
        .job(JobArgs.builder()
            .jarURI("local://" + jar)
            .args(config.getObject("args", Object[].class).orElse(new Object[0]))
            .build())
        // With a bucket, set directory("s3://...") instead.
        .storage(StorageArgs.builder().claimName(config.require("claimName")).accessMode("ReadWriteOnce").build())
        .jobManager(size)
        .taskManager(size)
        .build(), ComponentResourceOptions.builder().providers(provider).build());

    context.export("jobId", application.jobId());
    context.export("restUrl", application.restUrl());
  }
}

import pulumi
import pulumi_flink as flink
import pulumi_kubernetes as k8s

config = pulumi.Config()

# Without these two settings, it uses the current context of your kubeconfig.
provider = k8s.Provider("cluster", kubeconfig=config.get_secret("kubeconfig"), namespace=config.get("namespace"))

# Flink needs little CPU here, except while it starts.
resources = {"requests": {"cpu": "200m", "memory": "1Gi"}, "limits": {"cpu": "2", "memory": "1Gi"}}

application = flink.FlinkApplication(
    "quickstart",
    image=config.get("image", "flink:2.2.1"),
    job={
        "jar_uri": "local://" + config.get("jar", "/opt/flink/examples/streaming/TopSpeedWindowing.jar"),
        "args": config.get_object("args", []),
    },
    # With a bucket, write storage={"directory": "s3://..."} instead.
    storage={"claim_name": config.require("claimName"), "access_mode": "ReadWriteOnce"},
    job_manager={"resources": resources},
    task_manager={"resources": resources},
    opts=pulumi.ResourceOptions(providers=[provider]),
)

pulumi.export("jobId", application.job_id)
pulumi.export("restUrl", application.rest_url)

package main

import (
	"cmp"

	"example.com/pulumi-flink/sdk/go/flink"
	"github.com/pulumi/pulumi-kubernetes/sdk/v4/go/kubernetes"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi/config"
)

func main() {
	pulumi.Run(func(ctx *pulumi.Context) error {
		cfg := config.New(ctx, "")
		jar := cmp.Or(cfg.Get("jar"), "/opt/flink/examples/streaming/TopSpeedWindowing.jar")
		var args []any
		if err := cfg.GetObject("args", &args); err != nil {
			return err
		}

		// Without these two settings, it uses the current context of your kubeconfig.
		provider, err := kubernetes.NewProvider(ctx, "cluster", &kubernetes.ProviderArgs{
			Kubeconfig: cfg.GetSecret("kubeconfig"),
			Namespace:  pulumi.String(cfg.Get("namespace")),
		})
		if err != nil {
			return err
		}

		// Flink needs little CPU here, except while it starts.
		size := &flink.ProcessArgs{Resources: &flink.ProcessResourcesArgs{
			Requests: pulumi.Map{"cpu": pulumi.String("200m"), "memory": pulumi.String("1Gi")},
			Limits:   pulumi.Map{"cpu": pulumi.String("2"), "memory": pulumi.String("1Gi")},
		}}

		application, err := flink.NewFlinkApplication(ctx, "quickstart", &flink.FlinkApplicationArgs{
			Image: pulumi.String(cmp.Or(cfg.Get("image"), "flink:2.2.1")),
			Job:   &flink.JobArgs{JarURI: pulumi.String("local://" + jar), Args: pulumi.ToArray(args)},
			// With a bucket, set Directory to "s3://..." instead.
			Storage: &flink.StorageArgs{
				ClaimName:  pulumi.String(cfg.Require("claimName")),
				AccessMode: pulumi.String(flink.StorageAccessModeReadWriteOnce),
			},
			JobManager:  size,
			TaskManager: size,
		}, pulumi.Providers(provider))
		if err != nil {
			return err
		}

		ctx.Export("jobId", application.JobId)
		ctx.Export("restUrl", application.RestUrl)
		return nil
	})
}

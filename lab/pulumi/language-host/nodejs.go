package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"

	sdk "github.com/pulumi/pulumi/sdk/v3"
	"github.com/pulumi/pulumi/sdk/v3/go/common/util/rpcutil"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
)

// nodejs starts the Node SDK's own runners, for a program or a plugin such as a policy pack. It generates no SDK.
type nodejs struct{ host }

func (h *nodejs) Run(ctx context.Context, req *rpc.RunRequest) (*rpc.RunResponse, error) {
	args := append(h.runnerFlags(req), "--root-directory", req.Info.RootDirectory)
	if req.DryRun {
		args = append(args, "--dry-run")
	}
	node, err := runner(ctx, "run", req.Info, os.Environ(), append(args, req.Info.EntryPoint))
	if err != nil {
		return &rpc.RunResponse{Error: err.Error()}, nil
	}
	return runProgram(node, req), nil
}

func (*nodejs) InstallDependencies(req *rpc.InstallDependenciesRequest, server rpc.LanguageRuntime_InstallDependenciesServer) error {
	return install(req, server, "npm", "install", "--no-audit", "--no-fund")
}

func (*nodejs) RunPlugin(req *rpc.RunPluginRequest, server rpc.LanguageRuntime_RunPluginServer) error {
	ctx, dir := server.Context(), req.Info.ProgramDirectory
	streams, stdout, stderr, err := rpcutil.MakeRunPluginStreams(server, false)
	if err != nil {
		return err
	}
	defer streams.Close()

	if req.Kind != "analyzer" {
		node, err := runner(ctx, "run-plugin", req.Info, req.Env, append([]string{dir}, req.Args...))
		if err != nil {
			return err
		}
		node.Dir, node.Stdout, node.Stderr = req.Pwd, stdout, stderr
		return node.Run()
	}

	proxy, stdout, err := sdk.NewPolicyProxy(ctx, stdout)
	if err != nil {
		return err
	}
	stack, err := proxy.AwaitConfiguration(ctx)
	if err != nil {
		return err
	}
	node, err := runner(ctx, "run-policy-pack", req.Info, req.Env, append(req.Args, dir))
	if err != nil {
		return err
	}
	node.Env = append(node.Env,
		"PULUMI_NODEJS_ORGANIZATION="+stack.GetOrganization(), "PULUMI_NODEJS_PROJECT="+stack.GetProject(),
		"PULUMI_NODEJS_STACK="+stack.GetStack(), "PULUMI_NODEJS_DRY_RUN="+strconv.FormatBool(stack.GetDryRun()),
		"PULUMI_CONFIG="+object(stack.GetConfig()))
	node.Stdout, node.Stderr = stdout, stderr
	if err := node.Start(); err != nil {
		return err
	}
	return proxy.Attach(ctx, node)
}

// runner prepares node to run @pulumi/pulumi/cmd/<name>, as installed for the given program.
func runner(ctx context.Context, name string, program *rpc.ProgramInfo, env, args []string) (*exec.Cmd, error) {
	resolve := exec.Command("node", "-p", fmt.Sprintf("require.resolve('@pulumi/pulumi/cmd/%s')", name))
	resolve.Dir = program.ProgramDirectory
	script, err := resolve.Output()
	if err != nil {
		return nil, fmt.Errorf("@pulumi/pulumi is not installed for %s: %w", program.ProgramDirectory, err)
	}

	options := program.Options.AsMap()
	nodeArgs, _ := options["nodeargs"].(string)
	args = append(append(strings.Fields(nodeArgs), strings.TrimSpace(string(script))), args...)
	node := exec.CommandContext(ctx, "node", args...)
	node.Cancel = func() error { return node.Process.Signal(os.Interrupt) }
	node.WaitDelay = 5 * time.Second
	node.Dir, node.Env = program.ProgramDirectory, env
	if options["typescript"] != false {
		node.Env = append(node.Env, "PULUMI_NODEJS_TYPESCRIPT=true")
	}
	if path, ok := options["tsconfig"].(string); ok {
		node.Env = append(node.Env, "PULUMI_NODEJS_TSCONFIG_PATH="+path)
	}
	return node, nil
}

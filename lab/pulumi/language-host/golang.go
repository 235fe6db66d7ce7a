package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"

	codegen "github.com/pulumi/pulumi/pkg/v3/codegen/go"
	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
)

// golang builds and runs Go programs.
type golang struct{ sdkHost }

func goCommand(ctx context.Context, program *rpc.ProgramInfo, args ...string) error {
	command := exec.CommandContext(ctx, "go", args...)
	command.Dir = program.ProgramDirectory
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("go %s: %w\n%s", args[0], err, output)
	}
	return nil
}

func (h *golang) Run(ctx context.Context, req *rpc.RunRequest) (*rpc.RunResponse, error) {
	if err := goCommand(ctx, req.Info, "build", "-o", "program"); err != nil {
		return &rpc.RunResponse{Error: err.Error()}, nil
	}
	program := exec.CommandContext(ctx, filepath.Join(req.Info.ProgramDirectory, "program"))
	program.Env = append(os.Environ(),
		"PULUMI_ORGANIZATION="+req.Organization, "PULUMI_PROJECT="+req.Project, "PULUMI_STACK="+req.Stack,
		"PULUMI_ROOT_DIRECTORY="+req.Info.RootDirectory, "PULUMI_DRY_RUN="+strconv.FormatBool(req.DryRun),
		"PULUMI_PARALLEL="+strconv.Itoa(int(req.Parallel)), "PULUMI_MONITOR="+req.MonitorAddress, "PULUMI_ENGINE="+h.engine)
	return runProgram(program, req), nil
}

func (*golang) GeneratePackage(_ context.Context, req *rpc.GeneratePackageRequest) (*rpc.GeneratePackageResponse, error) {
	return generate(req, func(pkg *schema.Package) (map[string][]byte, error) {
		return codegen.GeneratePackage("pulumi-language-go", pkg, nil)
	})
}

func (*golang) Link(ctx context.Context, req *rpc.LinkRequest) (*rpc.LinkResponse, error) {
	for _, sdk := range req.Packages {
		replacement := fmt.Sprintf("example.com/pulumi-%s/sdk/go=./%s", sdk.Package.Name, sdk.Path)
		if err := goCommand(ctx, req.Info, "mod", "edit", "-replace", replacement); err != nil {
			return nil, err
		}
	}
	return &rpc.LinkResponse{}, nil
}

func (*golang) InstallDependencies(req *rpc.InstallDependenciesRequest, server rpc.LanguageRuntime_InstallDependenciesServer) error {
	return install(req, server, "go", "build", "-mod=mod", "-o", "program")
}

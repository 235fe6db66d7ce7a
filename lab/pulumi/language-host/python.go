package main

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"

	codegen "github.com/pulumi/pulumi/pkg/v3/codegen/python"
	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
)

// python runs programs with the python3 on PATH, which must have Pulumi's packages. Only generated SDKs are installed.
type python struct{ sdkHost }

const sitePackages = "site-packages"

func (h *python) Run(ctx context.Context, req *rpc.RunRequest) (*rpc.RunResponse, error) {
	args := append([]string{"-u", os.Args[0] + "-exec"}, h.runnerFlags(req)...)
	args = append(args, "--root_directory", req.Info.RootDirectory)
	if req.DryRun {
		args = append(args, "--dry_run", strconv.FormatBool(true))
	}
	program := exec.CommandContext(ctx, "python3", append(args, req.Info.EntryPoint)...)
	program.Env = append(os.Environ(), "PYTHONPATH="+filepath.Join(req.Info.ProgramDirectory, sitePackages))
	return runProgram(program, req), nil
}

func (*python) GeneratePackage(_ context.Context, req *rpc.GeneratePackageRequest) (*rpc.GeneratePackageResponse, error) {
	return generate(req, func(pkg *schema.Package) (map[string][]byte, error) {
		return codegen.GeneratePackage("pulumi-language-python", pkg, nil, nil)
	})
}

func (*python) Link(context.Context, *rpc.LinkRequest) (*rpc.LinkResponse, error) {
	return &rpc.LinkResponse{}, nil
}

func (*python) InstallDependencies(req *rpc.InstallDependenciesRequest, server rpc.LanguageRuntime_InstallDependenciesServer) error {
	pip := []string{"-m", "pip", "install", "-q", "--no-deps", "--no-build-isolation", "--upgrade", "--target", sitePackages}
	return install(req, server, "python3", append(pip, sdksOf(req.Info)...)...)
}

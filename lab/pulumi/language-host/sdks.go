package main

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
)

// sdkHost is the host of a language that `pulumi package add` generates SDKs for.
type sdkHost struct{ host }

func sdksOf(program *rpc.ProgramInfo) []string {
	folders, _ := filepath.Glob(filepath.Join(program.RootDirectory, "sdks", "*"))
	return folders
}

// Without a package's version, the engine would start a second plugin for the resources that name none.
func (*sdkHost) GetRequiredPackages(_ context.Context, req *rpc.GetRequiredPackagesRequest) (*rpc.GetRequiredPackagesResponse, error) {
	response := &rpc.GetRequiredPackagesResponse{}
	for _, sdk := range sdksOf(req.Info) {
		files, _ := filepath.Glob(filepath.Join(sdk, "*", "pulumi-plugin.json"))
		for _, file := range files {
			dependency := &rpc.PackageDependency{Kind: "resource"}
			text, err := os.ReadFile(file)
			if err == nil {
				err = json.Unmarshal(text, dependency)
			}
			if err != nil {
				return nil, err
			}
			response.Packages = append(response.Packages, dependency)
		}
	}
	return response, nil
}

// generate writes the files that one of Pulumi's own generators makes of the request's schema.
func generate(req *rpc.GeneratePackageRequest, filesOf func(*schema.Package) (map[string][]byte, error)) (*rpc.GeneratePackageResponse, error) {
	var spec schema.PackageSpec
	if err := json.Unmarshal([]byte(req.Schema), &spec); err != nil {
		return nil, err
	}
	pkg, diagnostics, err := schema.BindSpec(spec, nil, schema.ValidationOptions{})
	if err != nil {
		return nil, err
	}
	if diagnostics.HasErrors() {
		return nil, diagnostics
	}
	files, err := filesOf(pkg)
	if err != nil {
		return nil, err
	}
	for name, content := range files {
		file := filepath.Join(req.Directory, name)
		if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
			return nil, err
		}
		if err := os.WriteFile(file, content, 0o644); err != nil {
			return nil, err
		}
	}
	return &rpc.GeneratePackageResponse{}, nil
}

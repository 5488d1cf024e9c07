package hdf5lab_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"hdf5lab/internal/testing/testbed"
)

// goFiles returns the module's source, whatever its build tags, and its tests too.
func goFiles(t *testing.T) (paths []string) {
	testbed.Check(t, filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		switch name := filepath.Base(path); {
		case err != nil:
			return err
		case entry.IsDir() && (name == "testdata" || name == "node_modules" || path != "." && name[0] == '.'):
			return filepath.SkipDir
		case strings.HasSuffix(name, ".go"):
			paths = append(paths, filepath.ToSlash(path))
		}
		return nil
	}))
	return paths
}

// receiverOf returns the name of a method's type, which comes before those of its type parameters.
func receiverOf(method *ast.FuncDecl) string {
	for node := range ast.Preorder(method.Recv.List[0].Type) {
		if name, isName := node.(*ast.Ident); isName {
			return name.Name
		}
	}
	return ""
}

// A type with more methods than this has more than one job. Those that it has by embedding do not count.
const mostMethods = 30

func TestNoTypeHasTooManyMethods(t *testing.T) {
	methods := map[string]int{}
	for _, path := range goFiles(t) {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		testbed.Check(t, err)
		for _, declaration := range file.Decls {
			if function, ok := declaration.(*ast.FuncDecl); ok && function.Recv != nil {
				methods[filepath.Dir(path)+": "+file.Name.Name+"."+receiverOf(function)]++
			}
		}
	}
	if methods["config: config.Case"] == 0 {
		t.Fatalf("the count has missed a type that has methods: %v", methods)
	}
	for name, count := range methods {
		if count > mostMethods {
			t.Errorf("%s has %d methods, and the limit is %d; split it by job", name, count, mostMethods)
		}
	}
}

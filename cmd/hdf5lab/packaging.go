package main

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"

	"hdf5lab/internal/base/version"
	"hdf5lab/internal/lab/runner"
	"hdf5lab/internal/native"
)

// generateCommand writes the generated files for `make install`, which copies the other files itself.
func (a *app) generateCommand() *cobra.Command {
	return &cobra.Command{
		Use: "generate PREFIX", Short: "Write the man pages, the shell completions and the preload library under a prefix",
		Args: cobra.ExactArgs(1), Hidden: true,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			under := func(dir string) string {
				err = errors.Join(err, os.MkdirAll(filepath.Join(args[0], dir), 0o755))
				return filepath.Join(args[0], dir)
			}
			man := under("share/man/man1")
			lib := under("lib/hdf5lab")
			bash := under("share/bash-completion/completions")
			zsh := under("share/zsh/site-functions")
			fish := under("share/fish/vendor_completions.d")
			if err != nil {
				return err
			}
			root := cmd.Root()
			root.DisableAutoGenTag = true
			binaries, err := native.Build(lib, runner.Compiler(cmd.Context()))
			if err == nil {
				_, err = binaries.Attachable(runner.Compiler(cmd.Context()))
			}
			return errors.Join(err,
				doc.GenManTree(root, &doc.GenManHeader{Section: "1", Source: "hdf5lab " + version.Version, Manual: "hdf5lab"}, man),
				root.GenBashCompletionFileV2(filepath.Join(bash, "hdf5lab"), true),
				root.GenZshCompletionFile(filepath.Join(zsh, "_hdf5lab")),
				root.GenFishCompletionFile(filepath.Join(fish, "hdf5lab.fish"), true))
		},
	}
}

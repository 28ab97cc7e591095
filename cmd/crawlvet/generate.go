package main

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/crawlvet/crawlvet/internal/policy/builder"
	"github.com/crawlvet/crawlvet/robots"
)

func newGenerateCommand() *cobra.Command {
	var name, engine, output string
	var sitemaps []string
	var force bool
	cmd := &cobra.Command{
		Use:   "generate --preset NAME",
		Short: "Write a robots.txt from a preset",
		Long:  "Write a robots.txt from a preset. Without --preset, list them.\nFor rules of your own, use the Builder of 'crawlvet serve'.",
		Example: `  crawlvet generate --preset no-ai-training
  crawlvet generate --preset shop --sitemap https://example.com/sitemap.xml -o robots.txt
  crawlvet generate --preset one-engine --engine bingbot`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			form, err := presetForm(strings.ToLower(name), engine)
			if err != nil {
				return err
			}
			form.Sitemaps = sitemaps
			file := form.Write(nil)
			for i, note := range file.Sitemaps {
				if note.Problem {
					return fmt.Errorf("--sitemap %q: %s", sitemaps[i], note.Text)
				}
			}
			write := func(w io.Writer) error {
				_, err := io.WriteString(w, file.Text)
				return err
			}
			if output == "" || output == "-" {
				return write(cmd.OutOrStdout())
			}
			if !force && holdsOtherText(output, file.Text) {
				return fmt.Errorf("%s exists and differs: add --force to replace it", output)
			}
			return writeFile(output, write)
		},
	}
	cmd.Flags().StringVar(&name, "preset", "", "the preset's `NAME`")
	cmd.Flags().StringVar(&engine, "engine", "", "the `AGENT` that "+builder.OneEngine+" admits (default "+builder.DefaultEngine+")")
	cmd.Flags().StringArrayVar(&sitemaps, "sitemap", nil, "add a Sitemap line with this `URL`; repeats")
	cmd.Flags().StringVarP(&output, "output", "o", "", "write to `FILE`, not to standard output")
	cmd.Flags().BoolVar(&force, "force", false, "let -o replace a file that holds something else")
	_ = cmd.RegisterFlagCompletionFunc("preset", func(*cobra.Command, []string, string) (names []string, _ cobra.ShellCompDirective) {
		for _, p := range builder.Presets(robots.LookupAgent(builder.DefaultEngine)) {
			names = append(names, cobra.CompletionWithDesc(p.Name, p.Title))
		}
		return names, cobra.ShellCompDirectiveNoFileComp
	})
	return cmd
}

// holdsOtherText reports whether writing text to path could lose something.
func holdsOtherText(path, text string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return false
	}
	old, err := os.ReadFile(path)
	return err != nil || string(old) != text
}

func presetForm(name, engineName string) (builder.Form, error) {
	engine := robots.LookupAgent(builder.DefaultEngine)
	if engineName != "" {
		// A slip here would shut out every search engine.
		if engine = robots.LookupAgent(engineName); !engine.Known {
			return builder.Form{}, fmt.Errorf("--engine %q is not a known agent: see 'crawlvet agents'", engineName)
		} else if name != builder.OneEngine {
			return builder.Form{}, fmt.Errorf("--engine goes with --preset %s", builder.OneEngine)
		}
	}
	presets := builder.Presets(engine)
	if i := slices.IndexFunc(presets, func(p builder.Preset) bool { return p.Name == name }); i >= 0 {
		return presets[i].Form, nil
	}
	var list strings.Builder
	for _, p := range presets {
		fmt.Fprintf(&list, "\n  %-15s %s", p.Name, p.Summary)
	}
	if name == "" {
		return builder.Form{}, fmt.Errorf("choose a preset with --preset NAME:%s", &list)
	}
	return builder.Form{}, fmt.Errorf("there is no preset %q. Choose one of:%s", name, &list)
}

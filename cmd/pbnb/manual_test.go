package main

// These tests hold the command to every command line that is published: in the manual, the
// README, the notebooks, the help, and the manual of the last release.

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mattn/go-shellwords"
)

var (
	fence       = regexp.MustCompile("(?ms)^ *```(\\w*)\n(.*?)^ *```")
	indented    = regexp.MustCompile(`(?m)^    .*\n`)
	inlineCode  = regexp.MustCompile("`(?:go tool )?(pbnb [a-z][^`]*)`")
	commandLine = regexp.MustCompile(`(?m)(?:^ *|go tool |go run \./cmd/|\$\()pbnb (.*)$`)
	shorthand   = regexp.MustCompile(`(?m)^(\w+)="(pbnb .*)"$`)
)

// commandLines returns the arguments of each call of pbnb in a shell script.
func commandLines(t *testing.T, script string) (lines [][]string) {
	script = strings.ReplaceAll(script, "\\\n", "")
	for _, variable := range shorthand.FindAllStringSubmatch(script, -1) {
		script = strings.ReplaceAll(script, "$"+variable[1]+" ", variable[2]+" ")
	}
	parser := shellwords.Parser{ParseComment: true}
	for _, match := range commandLine.FindAllStringSubmatch(script, -1) {
		args, err := parser.Parse(strings.TrimSuffix(match[1], `)"`)) // It stops at a pipe or a redirection.
		if err != nil {
			t.Fatalf("%s: %v", match[0], err)
		}
		lines = append(lines, args)
	}
	return lines
}

// scriptsIn returns the blocks of a Markdown page that are meant for a shell.
func scriptsIn(page string) (script string) {
	for _, block := range fence.FindAllStringSubmatch(page, -1) {
		if slices.Contains([]string{"", "sh", "bash"}, block[1]) {
			script += block[2]
		}
	}
	return script + strings.Join(indented.FindAllString(fence.ReplaceAllString(page, ""), -1), "")
}

// publishedPages returns the Markdown of the manual and of the notebooks, by file.
func publishedPages(t *testing.T) map[string]string {
	pages := map[string]string{}
	for _, pattern := range []string{"../../README.md", "../../docs/*.md", "../../notebooks/*.ipynb", "internal/paper/template/*.md"} {
		for _, name := range must(filepath.Glob(pattern)) {
			text := must(os.ReadFile(name))
			if filepath.Ext(name) == ".md" {
				pages[name] = string(text)
				continue
			}
			var notebook struct {
				Cells []struct {
					Type   string `json:"cell_type"`
					Source []string
				}
			}
			if err := json.Unmarshal(text, &notebook); err != nil {
				t.Fatalf("%s: %v", name, err)
			}
			for _, cell := range notebook.Cells {
				if cell.Type == "markdown" {
					pages[name] += strings.Join(cell.Source, "") + "\n\n"
				}
			}
		}
	}
	return pages
}

// usageMistake returns what is wrong with the words of a command line, or "". A command that reads
// DATA is run as far as the file, which must not be there. Any other is only parsed.
func usageMistake(t *testing.T, args []string) string {
	cmd, err := commandNamed(args[0])
	if err != nil {
		return err.Error()
	}
	var log strings.Builder
	c := console{in: strings.NewReader(""), out: io.Discard, err: &log}
	if strings.Contains(cmd.operands, "DATA") {
		if run(t.Context(), c, args) == 1 {
			return ""
		}
		return "it did not get as far as its files: " + log.String()
	}
	parser := cmd.parser(c)
	if err = parser.ParseFlags(args[1:]); err == nil {
		err = cmd.checkOperands(parser.Flags().Args())
	}
	if err != nil {
		return err.Error()
	}
	return ""
}

func TestEveryPublishedCommandLineParses(t *testing.T) {
	scripts := map[string]string{"the last release": string(must(os.ReadFile("testdata/released.txt")))}
	for name, page := range publishedPages(t) {
		scripts[name] = scriptsIn(page)
	}
	for _, cmd := range commands() {
		scripts["the help of "+cmd.name] = cmd.examples
	}
	t.Chdir(t.TempDir())
	for name, script := range scripts {
		for _, args := range commandLines(t, script) {
			if mistake := usageMistake(t, args); mistake != "" {
				t.Errorf("%s: %q: %s", name, args, mistake)
			}
		}
	}
	for name, fewest := range map[string]int{"the last release": 20, "../../README.md": 2, "../../docs/command-line.md": 7, "../../docs/paper.md": 3} {
		if found := len(commandLines(t, scripts[filepath.FromSlash(name)])); found < fewest {
			t.Errorf("%s: only %d command lines were found", name, found)
		}
	}
	wrong := "Text.\n\n    pbnb fit a.csv \\\n        --tp 1\n\n```sh\ngo tool pbnb rerun -update # Comment.\npbnb lab now > log\n```\n"
	mistaken := slices.DeleteFunc(commandLines(t, scriptsIn(wrong)), func(args []string) bool { return usageMistake(t, args) == "" })
	if len(mistaken) != 3 {
		t.Errorf("of three wrong lines, it found %q", mistaken)
	}
}

// A sentence may quote part of a command line, such as `pbnb fit --json`.
func TestEveryQuotedCommandHasItsFlags(t *testing.T) {
	quoted := 0
	for name, page := range publishedPages(t) {
		for _, match := range inlineCode.FindAllStringSubmatch(fence.ReplaceAllString(page, ""), -1) {
			quoted++
			cmd, err := commandNamed(strings.Fields(match[1])[1])
			if lacked := lackedFlags(match[1], cmd.name); err != nil || lacked != nil {
				t.Errorf("%s: %s: %v %q", name, match[0], err, lacked)
			}
		}
	}
	if quoted < 30 {
		t.Errorf("only %d quotations were found", quoted)
	}
}

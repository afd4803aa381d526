package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
)

var fusedInstruction = regexp.MustCompile(`\((.+\.go):(\d+)\)\tFN?M(?:ADD|SUB)[SD]\t`)

// fusedProducts asks the compiler where it fuses on arm64. Reading the source
// would not do, since it fuses across statements and inlined calls.
func fusedProducts(root string, patterns []string) (found []finding, err error) {
	build := exec.Command("go", append([]string{"build", "-gcflags=-S"}, patterns...)...)
	build.Env = append(os.Environ(), "GOOS=linux", "GOARCH=arm64", "CGO_ENABLED=0")
	output, err := build.CombinedOutput()
	listing := string(output)
	if err != nil {
		return nil, fmt.Errorf("GOARCH=arm64 go build %s: %w", strings.Join(patterns, " "), err)
	}
	if !strings.Contains(listing, ")\tFMULD\t") {
		return nil, errors.New("the compiler's listing shows no products: its format has changed")
	}
	for instruction := range strings.Lines(listing) {
		// Code inlined from another module is left to looseCalls, which judges it by name.
		if !strings.Contains(instruction, ")\tF") || !strings.Contains(instruction, "("+root) {
			continue
		}
		match := fusedInstruction.FindStringSubmatch(instruction)
		if match == nil {
			continue
		}
		source, err := os.ReadFile(match[1])
		if err != nil {
			return nil, err
		}
		line, _ := strconv.Atoi(match[2])
		if !strings.Contains(strings.Split(string(source), "\n")[line-1], "math.FMA(") {
			found = append(found, finding{match[1], line, "a product is fused with this sum on arm64: write it as float64(x*y)"})
		}
	}
	return found, nil
}

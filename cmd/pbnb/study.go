package main

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/pbnb/pbnb/pbnb/disk"
	"github.com/pbnb/pbnb/pbnb/study"
)

func studyCommand() command {
	return command{
		name:    "study",
		summary: "Score learners on the simulated designs of Pellatt and Sun",
		examples: `
pbnb study --n 500,1000 --preference 1,4 --methods default,ml3 --reps 20

# Spread a study over a Slurm cluster, and then collect it.
pbnb study --reps 500 --dir runs --slurm 64 > study.sbatch
pbnb study --reps 500 --dir runs --merge`,
		define: defineStudy,
	}
}

// studyFlags holds the command line of "pbnb study".
type studyFlags struct {
	sizes, preferences, methods string
	reps, testRows              int
	seed                        uint64
	json, merge                 bool
	dir, shard                  string
	slurm                       int
}

func defineStudy(sets flagSets) action {
	var f studyFlags
	flags := sets.about(ownTopic)
	flags.StringVar(&f.sizes, "n", "500", "`rows` in each sample; several may be given, as in 500,1000")
	flags.StringVar(&f.preferences, "preference", "1,2,3,4", "the paper's `designs`, from 1 to 4")
	flags.StringVar(&f.methods, "methods", "default,ml3", "the `learners`, of "+strings.Join(study.MethodNames(), ", "))
	offer(flags, "methods", study.MethodNames()...)
	flags.IntVar(&f.reps, "reps", 100, "the `number` of replications of each design and size")
	flags.IntVar(&f.testRows, "test-rows", 2000, "fresh `rows` on which each replication is scored")
	flags.Uint64Var(&f.seed, "seed", 1, "`number` that fixes every random choice")
	sets.about(outputsTopic).BoolVar(&f.json, "json", false, "print JSON")

	flags = sets.about(shardsTopic)
	flags.StringVar(&f.dir, "dir", "", "record each replication in this `folder`, and resume from it")
	flags.StringVar(&f.shard, "shard", "", "do only this `part` of the work, such as 3/16 (needs --dir)")
	flags.BoolVar(&f.merge, "merge", false, "run nothing, and collect the shards in --dir")
	flags.IntVar(&f.slurm, "slurm", 0, "run nothing: copy this program into --dir, and print an sbatch script for this many `shards`")
	return func(ctx context.Context, c console, _ []string) error {
		b, err := f.builder()
		if err != nil {
			return usageError(err.Error())
		}
		if f.slurm != 0 {
			return f.printScript(c)
		}
		var result study.Result
		if f.merge {
			result, err = b.Merge()
		} else {
			result, err = b.Run(ctx, c.stage("preparing"))
		}
		if err != nil {
			if len(result) > 0 {
				fmt.Fprintf(c.err, "Unfinished. So far:\n%v", result)
			}
			return err
		}
		if f.json {
			return printJSON(c.out, result)
		}
		_, err = fmt.Fprint(c.out, result)
		return err
	}
}

func (f studyFlags) builder() (study.Builder, error) {
	var none study.Builder
	switch modes := howMany(f.shard != "", f.merge, f.slurm != 0); {
	case modes > 1:
		return none, usageError("give only one of --shard, --merge and --slurm")
	case modes == 1 && f.dir == "":
		return none, usageError("--shard, --merge and --slurm need --dir, a folder that all the shards can reach")
	}
	sizes, err := integers("--n", f.sizes, ",", "500,1000")
	if err != nil {
		return none, err
	}
	preferences, err := integers("--preference", f.preferences, ",", "1,4")
	if err != nil {
		return none, err
	}
	var designs []study.DesignBuilder
	for _, k := range preferences {
		designs = append(designs, study.Preference(k))
	}
	methods := strings.Fields(strings.ReplaceAll(strings.ToLower(f.methods), ",", " "))
	b := study.New(designs...).Rows(sizes...).Methods(methods...).Replications(f.reps).TestRows(f.testRows).Seed(f.seed).Folder(f.dir)
	if f.shard != "" {
		part, err := integers("--shard", f.shard, "/", "3/16")
		if err != nil || len(part) != 2 {
			return none, fmt.Errorf("--shard %q: want the shard's number and their count, as in 3/16", f.shard)
		}
		b = b.Shard(part[0], part[1])
	}
	return b, b.Err()
}

// printScript prints a job array whose tasks run this program on this study.
// The paths are absolute, so the script may be submitted from anywhere.
//
// The tasks run a copy in the study's folder, which every node can reach. The
// original may be gone when they start, as after "go run", or have been replaced
// by another version. The copy is named for its content, so it never changes.
func (f studyFlags) printScript(c console) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	content, err := os.ReadFile(self)
	if err != nil {
		return err
	}
	dir, err := filepath.Abs(f.dir)
	if err != nil {
		return err
	}
	digest := sha256.Sum256(content)
	program := filepath.Join(dir, fmt.Sprintf("pbnb-%x", digest[:6]))
	script, err := study.SlurmScript(f.slurm, program, "study", "--n", f.sizes, "--preference", f.preferences, "--methods", f.methods,
		"--reps", fmt.Sprint(f.reps), "--test-rows", fmt.Sprint(f.testRows), "--seed", fmt.Sprint(f.seed), "--dir", dir)
	if err != nil {
		return usageError(err.Error())
	}
	if err := copyProgram(program, content); err != nil {
		return fmt.Errorf("copying this program into --dir, for the tasks to run: %w", err)
	}
	_, err = fmt.Fprint(c.out, script)
	return err
}

func copyProgram(path string, content []byte) error {
	if _, err := os.Stat(path); err == nil {
		return nil // Tasks may be running it.
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return disk.WriteMode(path, content, 0o777)
}

func integers(name, list, separator, example string) ([]int, error) {
	var values []int
	for word := range strings.SplitSeq(list, separator) {
		v, err := strconv.Atoi(strings.TrimSpace(word))
		if err != nil {
			return nil, fmt.Errorf("%s %q: want whole numbers, as in %s", name, list, example)
		}
		values = append(values, v)
	}
	return values, nil
}

func howMany(conditions ...bool) (holding int) {
	for _, holds := range conditions {
		if holds {
			holding++
		}
	}
	return holding
}

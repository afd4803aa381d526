package study

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Merge collects the shards in the study's Folder. The result is, bit for bit,
// that of running the study whole. It refuses if a shard is missing,
// unfinished, present twice, or from another study. The shards may be from any
// version of pbnb, but all from the same.
func (b Builder) Merge() (Result, error) {
	if err := b.Err(); err != nil {
		return nil, err
	}
	if b.folder == "" {
		return nil, errors.New("Merge: name the Folder that holds the shards")
	}
	all, err := b.readShards()
	if err != nil {
		return nil, fmt.Errorf("cannot merge: %w", err)
	}
	b.shard, b.shards = 0, 0
	shards := all.header.Shards
	lacking := make([]bool, shards)
	for _, t := range all.pending(b.tasks()) {
		lacking[t.owner(shards)] = true
	}
	if slices.Contains(lacking, true) {
		tasks := make([]bool, maxArray)
		for shard, lacks := range lacking {
			tasks[shard%maxArray] = tasks[shard%maxArray] || lacks
		}
		again := "run them again"
		if v := all.header.version(); v != thisVersion() {
			again += " with version " + v + " of pbnb, which made the rest"
		}
		return nil, fmt.Errorf("cannot merge: of %d shards, these are missing or unfinished: "+
			"%s; %s, with Slurm by sbatch --array=%s", shards, listed(lacking), again, listed(tasks))
	}
	return b.summarise(all), nil
}

// listed numbers the marked places from 1, as sbatch takes them: 2,3,7-9.
func listed(marked []bool) string {
	var parts []string
	for first := 0; first < len(marked); first++ {
		if !marked[first] {
			continue
		}
		last := first
		for last+1 < len(marked) && marked[last+1] {
			last++
		}
		part := strconv.Itoa(first + 1)
		if last-first > 1 {
			part = part + "-" + strconv.Itoa(last+1)
			first = last
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, ",")
}

// readShards returns the journal of the folder's first shard, with the scores
// of all the others added.
func (b Builder) readShards() (all *journal, err error) {
	files, err := os.ReadDir(b.folder)
	if err != nil {
		return nil, err
	}
	want, _ := b.header()
	seen := map[int]string{}
	var first string
	for _, file := range files {
		if !strings.HasSuffix(file.Name(), journalSuffix) {
			continue
		}
		path := filepath.Join(b.folder, file.Name())
		j, err := readJournal(path, want)
		if err != nil {
			return nil, err
		}
		if all == nil {
			first = path
			all = j
		}
		switch h, twin := j.header, seen[j.header.Shard]; {
		case h.Library != all.header.Library:
			return nil, fmt.Errorf("each shard must be from the same version of pbnb, but %s is from %s and %s from "+
				"%s: move one away, and run it again with the other's", first, all.header.version(), path, h.version())
		case h.Settings != all.header.Settings:
			return nil, fmt.Errorf("%s and %s differ in the settings of designs and learners, so one is foreign: "+
				"move it away", first, path)
		case h.Shards != all.header.Shards:
			return nil, fmt.Errorf("%s is one of %d shards and %s one of %d, so one is foreign: move it away",
				first, all.header.Shards, path, h.Shards)
		case twin != "":
			return nil, fmt.Errorf("shard %d is repeated, in %s and %s: move one away", h.Shard, twin, path)
		}
		seen[j.header.Shard] = path
		maps.Copy(all.scores, j.scores)
	}
	if all == nil {
		return nil, fmt.Errorf("all shards are missing from %s: run them first", b.folder)
	}
	return all, nil
}

// maxArray is the highest index of a job array under Slurm's default settings.
const maxArray = 1000

// SlurmScript returns a script for sbatch that runs a study as a job array of
// single-core tasks. Each runs the command with two more arguments, such as
// "--shard" and "3/16", which your program passes on to [Builder.Shard].
// Give the partition, time limit and the like as options to sbatch.
//
// Slurm usually allows an array 1000 tasks. With more shards than that, task 3
// runs shards 3, 1003, 2003 and so on, in turn.
func SlurmScript(shards int, command ...string) (string, error) {
	if shards < 1 || shards > maxShards || len(command) == 0 || command[0] == "" {
		return "", fmt.Errorf("SlurmScript(%d, %q): want from 1 to %d shards, and the command that runs one",
			shards, command, maxShards)
	}
	words := make([]string, len(command))
	for i, word := range command {
		words[i] = shellQuote(word)
	}
	return fmt.Sprintf(`#!/bin/sh
#SBATCH --job-name=pbnb-study
#SBATCH --array=1-%[1]d
#SBATCH --ntasks=1
#SBATCH --cpus-per-task=1
#SBATCH --output=pbnb-study-%%A-%%a.log
#SBATCH --open-mode=append
#SBATCH --requeue

# A task that was stopped resumes where it was. To run task 3 again, submit
# this script with: sbatch --array=3
set -eu
export GOMAXPROCS="${SLURM_CPUS_PER_TASK:-1}"
shard=$SLURM_ARRAY_TASK_ID
while [ "$shard" -le %[2]d ]; do
	%[3]s --shard "$shard/%[2]d"
	shard=$((shard + %[1]d))
done
`, min(shards, maxArray), shards, strings.Join(words, " ")), nil
}

var plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

func shellQuote(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

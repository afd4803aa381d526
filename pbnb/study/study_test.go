package study

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/pbnb/job"
)

var small = New(Preference(2), Preference(4)).Rows(60, 90).Methods("ml2", "mu1").Replications(3).TestRows(200)

func wantSame(t *testing.T, got, want Result) {
	t.Helper()
	if len(want) == 0 || !reflect.DeepEqual(got, want) {
		t.Errorf("got\n%vwant\n%v", got, want)
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// counting returns options that count the replications actually run.
func counting(runs *int, then func()) job.Options {
	*runs = -1 // The first report comes before any work.
	return job.Options{Progress: func(job.Progress) { *runs++; then() }}
}

func TestScoresDependOnlyOnTheirOwnCell(t *testing.T) {
	whole := must(small.Run(t.Context()))
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	wantSame(t, must(small.Run(t.Context())), whole)
	alone := New(Preference(4)).Rows(90).Methods("mu1").Replications(3).TestRows(200)
	wantSame(t, must(alone.Run(t.Context())), whole[7:])
	if reflect.DeepEqual(must(alone.Seed(2).Run(t.Context())), whole[7:]) {
		t.Error("the seed changes nothing")
	}
}

func TestSharedRunsEqualSeparateOnes(t *testing.T) {
	if testing.Short() {
		t.Skip("36 runs of the sampler are too slow for -short")
	}
	base := New(Preference(1)).Rows(40).Replications(1).TestRows(500)
	together := must(base.Methods("pb-gp", "constant", "pb-gp-cv").Run(t.Context()))
	wantSame(t, must(base.Methods("pb-gp-cv").Run(t.Context())), together[2:])
}

func TestKilledStudyResumes(t *testing.T) {
	folder := t.TempDir()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	var before, after int
	partial, err := small.Folder(folder).Run(ctx, counting(&before, func() {
		if before == 5 {
			cancel()
		}
	}))
	if !errors.Is(err, context.Canceled) || len(partial) != 8 {
		t.Fatalf("error %v, with the partial result\n%v", err, partial)
	}
	// A kill may also cut the last line short.
	path := filepath.Join(folder, "shard-1-of-1.jsonl")
	check(t, os.Truncate(path, must(os.Stat(path)).Size()-4))
	resumed := must(small.Folder(folder).Run(t.Context(), counting(&after, func() {})))
	wantSame(t, resumed, must(small.Run(t.Context())))
	if after != 12-(before-1) {
		t.Errorf("%d replications ran first and %d afterwards, of 12", before, after)
	}

	longer := small.Replications(4)
	wantSame(t, must(longer.Folder(folder).Run(t.Context(), counting(&after, func() {}))), must(longer.Run(t.Context())))
	if after != 4 {
		t.Errorf("one more replication of 4 cells took %d runs", after)
	}
	_, err = small.Seed(2).Folder(folder).Run(t.Context())
	wantError(t, err, "cannot resume", "seed: 1 there, 2 here")
}

func TestCacheTellsLearnersApart(t *testing.T) {
	cache := job.Options{CacheDir: t.TempDir()}
	runs := func(degree int) (count int) {
		build := func(u pbnb.UtilityBuilder, _ uint64) pbnb.Learner { return pbnb.ML(u).Degree(degree) }
		must(New(Preference(1)).Learner("mine", build).Replications(2).Run(t.Context(), cache, counting(&count, func() {})))
		return count
	}
	if got := [...]int{runs(1), runs(1), runs(2)}; got != [...]int{2, 0, 2} {
		t.Errorf("ran %d replications, want 2, 0 and 2", got)
	}
}

func TestMerge(t *testing.T) {
	complete := t.TempDir()
	for index := 1; index <= 3; index++ {
		must(small.Folder(complete).Shard(index, 3).Run(t.Context()))
	}
	wantSame(t, must(small.Folder(complete).Merge()), must(small.Run(t.Context())))

	content := string(must(os.ReadFile(filepath.Join(complete, "shard-2-of-3.jsonl"))))
	lines := strings.SplitAfter(content, "\n")
	second := func(folder string) string { return filepath.Join(folder, "shard-2-of-3.jsonl") }
	write := func(text string) func(string) error {
		return func(folder string) error { return os.WriteFile(second(folder), []byte(text), 0o600) }
	}
	replace := func(other Builder) func(string) error {
		return func(folder string) error {
			check(t, os.Remove(second(folder)))
			_, err := other.Folder(folder).Run(t.Context())
			return err
		}
	}
	for _, c := range []struct {
		want  string
		spoil func(folder string) error
	}{
		{"missing or unfinished: 2;", func(folder string) error { return os.Remove(second(folder)) }},
		{"missing or unfinished: 2;", write(lines[0] + lines[1])},
		{"shard 2 is repeated", func(folder string) error { return os.Link(second(folder), filepath.Join(folder, "copy.jsonl")) }},
		{"foreign to this study (seed", replace(small.Seed(9).Shard(2, 3))},
		{"foreign to this study (methods", replace(small.Methods("ml1").Shard(2, 3))},
		{"so one is foreign", replace(small.Shard(2, 4))},
		{"version of pbnb", write(strings.Replace(content, `"library":"`, `"library":"old`, 1))},
		{"not a study's record", write("")},
		{"line 6: it is damaged", write(content + "{\n")},
		{"line 6: it is damaged", write(content + `{"cell":4,"replication":0,"rgeu":[1,2]}` + "\n")},
		{"another shard", write(content + `{"cell":0,"replication":0,"rgeu":[1,2]}` + "\n")},
		{"with other scores", write(content + `{"cell":1,"replication":0,"rgeu":[1,2]}` + "\n")},
	} {
		folder := t.TempDir()
		check(t, os.CopyFS(folder, os.DirFS(complete)))
		check(t, c.spoil(folder))
		_, err := small.Folder(folder).Merge()
		wantError(t, err, c.want)
	}
	_, err := small.Folder(t.TempDir()).Merge()
	wantError(t, err, "all shards are missing")
}

func TestSlurmScriptPassesArgumentsUnchanged(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("no shell to run the script with")
	}
	const awkward = "it's $HOME, `a b` \"c\"\n#SBATCH"
	shell := exec.Command("sh", "-c", must(SlurmScript(16, "printf", "%s|", awkward, "")))
	shell.Env = append(os.Environ(), "SLURM_ARRAY_TASK_ID=3")
	if got, want := string(must(shell.Output())), awkward+"||--shard|3/16|"; got != want {
		t.Errorf("the command received %q, want %q", got, want)
	}
	_, err := SlurmScript(0, "pbnb")
	wantError(t, err, "SlurmScript(0")
}

func TestMoreShardsThanAnArrayHolds(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("no shell to run the script with")
	}
	script := must(SlurmScript(2003, "printf", "%s "))
	if !strings.Contains(script, "--array=1-1000\n") {
		t.Errorf("the array must end at 1000:\n%s", script)
	}
	for task, want := range map[string]string{
		"3":    "--shard 3/2003 --shard 1003/2003 --shard 2003/2003 ",
		"1000": "--shard 1000/2003 --shard 2000/2003 ",
	} {
		shell := exec.Command("sh", "-c", script)
		shell.Env = append(os.Environ(), "SLURM_ARRAY_TASK_ID="+task)
		if got := string(must(shell.Output())); got != want {
			t.Errorf("task %s ran %q, want %q", task, got, want)
		}
	}

	// Each shard has one replication, and task 2 still owes its second shard.
	b := New(Preference(1)).Rows(50).Methods("constant").Replications(1002).TestRows(50).Folder(t.TempDir())
	for _, shard := range []int{1, 2, 3, 1001} {
		must(b.Shard(shard, 1002).Run(t.Context()))
	}
	_, err := b.Merge()
	wantError(t, err, "unfinished: 4-1000,1002;", "--array=2,4-1000")
}

func TestResultsReadBack(t *testing.T) {
	result := must(small.Run(t.Context()))
	path := filepath.Join(t.TempDir(), "result.json")
	check(t, os.WriteFile(path, must(json.Marshal(result)), 0o600))
	wantSame(t, must(Read(path)), result)
	_, err := Read(path, path)
	wantError(t, err, "repeats method")
	check(t, os.WriteFile(path, []byte(`[{"n": 5}]`), 0o600))
	_, err = Read(path)
	wantError(t, err, "score 1")
}

func TestBadSettingsAreAllReported(t *testing.T) {
	_, err := Builder{}.Run(t.Context())
	wantError(t, err, "no design", "no method", "Rows()", "Replications(0)", "TestRows(0)")
	_, err = New(Preference(1), Preference(1)).Rows(1).Methods("ml3", "ml3", "pbgp").Learner("mine", nil).Shard(0, 2).Shard(1, 2).Run(t.Context())
	wantError(t, err, "two designs", "Rows(1)", "given twice", `"pbgp"`, `Learner("mine")`, "Shard(0, 2)", "needs a Folder")
	_, err = New(Preference(1)).Learner("none", func(pbnb.UtilityBuilder, uint64) pbnb.Learner { return nil }).Run(t.Context())
	wantError(t, err, "replication", "no learner")
}

package study

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pbnb/pbnb/pbnb/internal/store"
)

// The version that wrote testdata/format1, which holds the study small.
const firstVersion = "ac570f4f8a75"

// released returns a copy of one of the folders that the first release wrote.
func released(t *testing.T, name string) string {
	t.Helper()
	folder := t.TempDir()
	check(t, os.CopyFS(folder, os.DirFS("testdata/format1/"+name)))
	return folder
}

func rewrite(t *testing.T, path, old, new string) {
	t.Helper()
	check(t, os.WriteFile(path, bytes.Replace(must(os.ReadFile(path)), []byte(old), []byte(new), 1), 0o600))
}

func TestFormat1StudyOpensWhole(t *testing.T) {
	want := must(Read("testdata/format1/result.json"))
	if len(want) != 8 || want.Note() != "" {
		t.Fatalf("the release's JSON gave\n%v", want)
	}
	for i := range want {
		want[i].Version = firstVersion
	}
	whole, shards := released(t, "whole"), released(t, "shards")
	// Not even what a kill has left is tidied away.
	path := filepath.Join(whole, "shard-1-of-1.jsonl")
	before := append(must(os.ReadFile(path)), `{"cell":0,`...)
	check(t, os.WriteFile(path, before, 0o600))

	var runs int
	got := must(small.Folder(whole).Run(t.Context(), counting(&runs, func() {})))
	wantSame(t, got, want)
	wantSame(t, must(small.Folder(whole).Merge()), want)
	wantSame(t, must(small.Folder(shards).Merge()), want)
	if after := must(os.ReadFile(path)); runs != 0 || !bytes.Equal(after, before) {
		t.Errorf("%d replications ran, and the file now holds\n%s", runs, after)
	}
	if !strings.HasSuffix(got.String(), "another version of pbnb: "+firstVersion+".\n") {
		t.Errorf("the table lacks its version:\n%v", got)
	}
}

func TestOwnScoresHaveAVersionAndNoNote(t *testing.T) {
	got := must(small.Run(t.Context()))
	if v := got[0].Version; v == "" || !strings.HasPrefix(store.SourceVersion(), v) || got.Note() != "" {
		t.Errorf("version %q, note %q", v, got.Note())
	}
}

func TestVersionsNeverMix(t *testing.T) {
	whole := released(t, "whole")
	_, err := small.Replications(4).Folder(whole).Run(t.Context())
	wantError(t, err, "cannot resume", "lacks 4 of 16", firstVersion+" there")
	_, err = small.Seed(2).Folder(whole).Run(t.Context())
	wantError(t, err, "seed: 1 there, 2 here")

	shards := released(t, "shards")
	second := filepath.Join(shards, "shard-2-of-2.jsonl")
	rewrite(t, second, `"settings":"`, `"settings":"0`)
	_, err = small.Folder(shards).Merge()
	wantError(t, err, "differ in the settings")

	check(t, os.Remove(second))
	_, err = small.Folder(shards).Merge()
	wantError(t, err, "unfinished: 2;", "with version "+firstVersion)

	must(small.Folder(shards).Shard(2, 2).Run(t.Context()))
	_, err = small.Folder(shards).Merge()
	wantError(t, err, "same version of pbnb", firstVersion)
}

func TestOwnFolderWithOtherSettingsIsRefused(t *testing.T) {
	folder := t.TempDir()
	must(small.Folder(folder).Run(t.Context()))
	rewrite(t, filepath.Join(folder, "shard-1-of-1.jsonl"), `"settings":"`, `"settings":"0`)
	_, err := small.Folder(folder).Run(t.Context())
	wantError(t, err, "settings of designs and learners")
}

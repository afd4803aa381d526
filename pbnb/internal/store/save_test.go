package store

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestSaveReplacesOnlyItsOwnFormat(t *testing.T) {
	own := string(marshalled(t))
	for old, replaced := range map[string]bool{
		"":       true,
		own:      true,
		own[:30]: true,
		strings.Replace(own, `"version":1`, `"version":7`, 1): true,
		"\uFEFF{\r\n  \"format\": \"pbnb-test\",":             true,

		"a,b\n1,2\n":                 false,
		"format\npbnb-test\n":        false,
		`{"a": 1}`:                   false,
		`{"format":"pbnb-testing"}`:  false,
		`[{"format":"pbnb-test"},2]`: false,
	} {
		path := filepath.Join(t.TempDir(), "file")
		if err := os.WriteFile(path, []byte(old), 0o600); err != nil {
			t.Fatal(err)
		}
		err, want := testFormat.Save(path, original), old
		if replaced {
			want = own
		}
		if got, _ := os.ReadFile(path); (err == nil) != replaced || string(got) != want {
			t.Errorf("saving over %q: %v, and it holds %q", old, err, got)
		}
	}
}

func TestACacheEntryIsReplacedWhateverItHolds(t *testing.T) {
	entry := CacheAt(t.TempDir(), "key")
	if err := os.WriteFile(entry.path, make([]byte, 100), 0o600); err != nil {
		t.Fatal(err)
	}
	entry.Put(7)
	var got int
	if !entry.Get(&got) || got != 7 {
		t.Errorf("got %d", got)
	}
}

// The test runs itself as a child that saves two contents in turn for ever.
func TestAKilledSaveLeavesTheOldFileOrTheNew(t *testing.T) {
	const variable = "PBNB_TEST_SAVE_TO"
	texts := [2]string{strings.Repeat("a", 1<<20), strings.Repeat("b", 1<<19)}
	if path := os.Getenv(variable); path != "" {
		for i := 0; testFormat.Save(path, texts[i%2]) == nil; i++ {
			fmt.Println("saved")
		}
		t.Fatal("a save failed")
	}

	dir := t.TempDir()
	path := filepath.Join(dir, "file")
	files := func() int {
		entries, _ := os.ReadDir(dir)
		return len(entries)
	}
	// A draft that is left behind shows that the kill came part way.
	for kills := 0; files() <= 3 && kills < 100; kills++ {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), variable+"="+path)
		said, err := child.StdoutPipe()
		if err != nil {
			t.Fatal(err)
		}
		before := max(files(), 1)
		if err := child.Start(); err != nil {
			t.Fatal(err)
		}
		if line, _ := bufio.NewReader(said).ReadString('\n'); line != "saved\n" {
			t.Fatalf("the child said %q", line)
		}
		for start := time.Now(); files() == before && time.Since(start) < 100*time.Millisecond; {
			time.Sleep(10 * time.Microsecond)
		}
		if err := child.Process.Kill(); err != nil {
			t.Fatal(err)
		}
		_ = child.Wait() // It reports the kill.
		var got string
		if err := testFormat.Load(path, &got); err != nil || got != texts[0] && got != texts[1] {
			t.Fatalf("after a kill the file holds %d letters: %v", len(got), err)
		}
	}
	t.Logf("%d kills came part way", files()-1)
}

package store

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"testing/fstest"
	"time"
)

func TestTrimRemovesTheLeastRecentlyUsedOfOurFiles(t *testing.T) {
	dir := t.TempDir()
	foreign := filepath.Join(dir, "thesis.tex")
	if err := os.WriteFile(foreign, make([]byte, 10_000), 0o600); err != nil {
		t.Fatal(err)
	}
	for key := range 4 {
		CacheAt(dir, key).Put(key)
		then := time.Now().Add(time.Duration(key-10) * time.Hour)
		if err := os.Chtimes(CacheAt(dir, key).path, then, then); err != nil {
			t.Fatal(err)
		}
	}
	var value int
	CacheAt(dir, 0).Get(&value) // The oldest becomes the most recently used.
	info, _ := os.Stat(CacheAt(dir, 0).path)
	trimCache(dir, 2*info.Size())
	for key, want := range []bool{true, false, false, true} {
		if got := CacheAt(dir, key).Get(&value); got != want {
			t.Errorf("entry %d is there: %t, want %t", key, got, want)
		}
	}
	if _, err := os.Stat(foreign); err != nil {
		t.Errorf("a file that is not ours: %v", err)
	}
}

func TestTrimRemovesOnlyAbandonedDrafts(t *testing.T) {
	for _, c := range []struct {
		name  string
		age   time.Duration
		stays bool
	}{
		{".ab.pbnb-cache8812", 2 * time.Hour, false},
		{".ab.pbnb-cache8812", time.Minute, true},
		{"ab.pbnb-cache.txt", 2 * time.Hour, true},
	} {
		path, then := filepath.Join(t.TempDir(), c.name), time.Now().Add(-c.age)
		if err := errors.Join(os.WriteFile(path, nil, 0o600), os.Chtimes(path, then, then)); err != nil {
			t.Fatal(err)
		}
		trimCache(filepath.Dir(path), maxBytes)
		if _, err := os.Stat(path); (err == nil) != c.stays {
			t.Errorf("%+v: %v", c, err)
		}
	}
}

func TestReadersNeverSeeHalfAnEntry(t *testing.T) {
	entry := CacheAt(t.TempDir(), "shared")
	entry.Put(make([]int, 20_000))
	var users sync.WaitGroup
	for user := range 4 {
		users.Go(func() {
			for range 5 {
				entry.Put(slices.Repeat([]int{user}, 20_000))
				var got []int
				if !entry.Get(&got) || len(got) != 20_000 || slices.Min(got) != slices.Max(got) {
					t.Error("an entry was missing or mixed")
				}
			}
		})
	}
	users.Wait()
}

func TestTheKeyFollowsTheSourceAlone(t *testing.T) {
	checkout := fstest.MapFS{"go.mod": {}, "pbnb/a.go": {}, "pbnb/a_test.go": {}, "pbnb/notes.md": {}, "sampler/k.s": {}}
	for name, matters := range map[string]bool{"go.mod": true, "pbnb/a.go": true, "sampler/k.s": true, "pbnb/a_test.go": false, "pbnb/notes.md": false} {
		before, _ := hashSource(checkout)
		checkout[name].Data = []byte("changed")
		if after, err := hashSource(checkout); err != nil || (after != before) != matters {
			t.Errorf("%s changes the key: %t (%v), want %t", name, after != before, err, matters)
		}
	}
}

func TestAnAddedEntryThatIsCutShortIsAMissAndIsMended(t *testing.T) {
	entry, value := CacheAt(t.TempDir(), "key"), 0
	if !entry.Add(7) || !entry.Get(&value) || value != 7 {
		t.Fatalf("got %d, want 7", value)
	}
	if err := os.Truncate(entry.path, 100); err != nil || entry.Get(&value) {
		t.Errorf("a part was read, with the error %v", err)
	}
	if !entry.Add(8) || !entry.Get(&value) || value != 8 {
		t.Errorf("got %d, want 8", value)
	}
}

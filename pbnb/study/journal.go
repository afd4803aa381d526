package study

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pbnb/pbnb/pbnb/disk"
	"github.com/pbnb/pbnb/pbnb/internal/store"
)

const (
	journalFormat = "pbnb-study/1"
	journalSuffix = ".jsonl"
)

// header is the first line of a journal. It holds all that a score depends on.
type header struct {
	Format   string   `json:"format"`
	Seed     uint64   `json:"seed"`
	Rows     []int    `json:"rows"`
	Designs  []string `json:"designs"`
	Methods  []string `json:"methods"`
	TestRows int      `json:"test_rows"`
	Settings string   `json:"settings"` // A digest of the designs' and the learners' settings.
	Library  string   `json:"library"`  // Identifies the code that fitted.
	Shard    int      `json:"shard"`    // Counted from 1.
	Shards   int      `json:"shards"`
}

// entry is any later line: one task, with a score for each method.
type entry struct {
	task
	RGEU []float64 `json:"rgeu"`
}

// header describes the study, and reports whether the description is complete.
// It is not if a learner is Go code that pbnb cannot look into.
func (b Builder) header() (h header, complete bool) {
	h = header{
		Format:   journalFormat,
		Seed:     b.seed,
		Rows:     b.sizes,
		TestRows: b.testRows,
		Shard:    b.shard + 1,
		Shards:   cmp.Or(b.shards, 1),
	}
	h.Library = store.SourceVersion()
	complete = h.Library != ""
	var settings []string
	for _, d := range b.designs {
		h.Designs = append(h.Designs, strings.ToValidUTF8(d.name, "?"))
		settings = append(settings, d.fingerprint())
	}
	for _, m := range b.methods {
		h.Methods = append(h.Methods, strings.ToValidUTF8(m.name, "?"))
		for _, d := range b.designs {
			fingerprint, known := m.fingerprint(d.Utility())
			settings = append(settings, fingerprint)
			complete = complete && known
		}
	}
	h.Settings = digest(settings)
	return h, complete
}

// version labels the code that fitted. The start of a digest is enough for that.
func (h header) version() string {
	if len(h.Library) == 2*sha256.Size {
		return h.Library[:12]
	}
	return cmp.Or(h.Library, "unknown")
}

// thisVersion labels the code that is running.
func thisVersion() string { return header{Library: store.SourceVersion()}.version() }

func (h header) fileName() string {
	return fmt.Sprintf("shard-%d-of-%d%s", h.Shard, h.Shards, journalSuffix)
}

// foreign says how h belongs to another study than want, or returns nil.
func (h header) foreign(want header) error {
	if h.Library != want.Library {
		// The digest is of the learners as one version holds them in memory, so
		// between versions it differs even for the same settings.
		h.Settings = want.Settings
	}
	for _, field := range []struct {
		name      string
		got, want any
	}{
		{"seed", h.Seed, want.Seed},
		{"sample sizes", h.Rows, want.Rows},
		{"designs", h.Designs, want.Designs},
		{"methods", h.Methods, want.Methods},
		{"test rows", h.TestRows, want.TestRows},
		{"settings of designs and learners", h.Settings, want.Settings},
	} {
		if digest(field.got) != digest(field.want) {
			return fmt.Errorf("it is foreign to this study (%s: %v there, %v here)", field.name, field.got, field.want)
		}
	}
	return nil
}

// journal holds the scores of one shard, and appends new ones to its file.
type journal struct {
	header header
	scores map[task][]float64
	intact int64    // The length of the file's whole lines.
	torn   bool     // Whether part of a line follows them.
	file   *os.File // Nil if nothing is to be written.
}

// readJournal reads a journal of the study that want describes, of any shard.
// A last line without its newline was cut short by a kill, and is ignored.
func readJournal(path string, want header) (*journal, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	whole := content[:bytes.LastIndexByte(content, '\n')+1]
	j := &journal{scores: map[task][]float64{}, intact: int64(len(whole)), torn: len(whole) < len(content)}
	first, rest, _ := bytes.Cut(whole, []byte("\n"))
	h := &j.header
	if json.Unmarshal(first, h) != nil || h.Format != journalFormat || h.Shard < 1 || h.Shard > h.Shards ||
		h.Shards > maxShards {
		return nil, fmt.Errorf("%s: it is foreign: not a study's record in format %s", path, journalFormat)
	}
	if err := h.foreign(want); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	for i, line := range slices.Collect(bytes.Lines(rest)) {
		if err := j.readEntry(line); err != nil {
			return nil, fmt.Errorf("%s, line %d: %w: delete the line, and the replication will be run again",
				path, i+2, err)
		}
	}
	return j, nil
}

func (j *journal) readEntry(line []byte) error {
	e := entry{task: task{-1, -1}}
	h := j.header
	if err := json.Unmarshal(line, &e); err != nil {
		return fmt.Errorf("it is damaged (%w)", err)
	}
	switch earlier := j.scores[e.task]; {
	case e.Cell < 0 || e.Cell >= len(h.Rows)*len(h.Designs) || e.Replication < 0 || len(e.RGEU) != len(h.Methods),
		slices.ContainsFunc(e.RGEU, func(v float64) bool { return v < -100 || v > 100 }):
		return errors.New("it is damaged")
	case e.owner(h.Shards) != h.Shard-1:
		return errors.New("it belongs to another shard")
	case earlier != nil && !slices.Equal(earlier, e.RGEU):
		// Equal repeats are harmless: a requeued job overlapped its first run.
		return errors.New("it repeats a replication with other scores")
	}
	j.scores[e.task] = e.RGEU
	return nil
}

// openJournal reads the journal at path, and starts it if need be. It opens the
// file for appending only if some of the tasks are still to be done.
func openJournal(path string, h header, tasks []task) (*journal, error) {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		if err := startJournal(path, h); err != nil {
			return nil, fmt.Errorf("cannot record the study: %w", err)
		}
	}
	j, err := readJournal(path, h)
	if err == nil && (j.header.Shard != h.Shard || j.header.Shards != h.Shards) {
		err = fmt.Errorf("%s holds shard %d of %d", path, j.header.Shard, j.header.Shards)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot resume: %w; to start afresh, name another folder", err)
	}
	pending := len(j.pending(tasks))
	if pending == 0 {
		return j, nil
	}
	if j.header.Library != h.Library {
		return nil, fmt.Errorf("cannot resume: "+
			"%s lacks %d of %d replications, and is from another version of pbnb (%s there, %s here): "+
			"finish it with that version, ask for fewer replications, or name another folder",
			path, pending, len(tasks), j.header.version(), h.version())
	}
	if j.torn {
		if err := os.Truncate(path, j.intact); err != nil {
			return nil, err
		}
	}
	j.file, err = os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	return j, err
}

// startJournal writes the header atomically, so that no journal lacks one.
func startJournal(path string, h header) error {
	line, err := json.Marshal(h)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return disk.Write(path, append(line, '\n'))
}

// pending returns the tasks that have no scores yet.
func (j *journal) pending(tasks []task) []task {
	return slices.DeleteFunc(slices.Clone(tasks), func(t task) bool { return j.scores[t] != nil })
}

func (j *journal) add(t task, scores []float64) error {
	j.scores[t] = scores
	if j.file == nil {
		return nil
	}
	// Encode makes a single write, so that lines never interleave.
	if err := json.NewEncoder(j.file).Encode(entry{t, scores}); err != nil {
		return fmt.Errorf("cannot record the study: %w", err)
	}
	return nil
}

func (j *journal) close() error {
	if j.file == nil {
		return nil
	}
	return j.file.Close()
}

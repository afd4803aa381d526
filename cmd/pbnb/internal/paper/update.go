package paper

// An update replaces files as a set, so that a paper never mixes the numbers of
// two runs. No system call replaces several names at once, so it has three steps:
//
//  1. Draft each folder of results and each notebook beside its original.
//  2. Write a record of all the changes. A kill before this leaves the old state.
//  3. Swap each draft with its original, and remove the record. After a kill, each
//     folder is old or new as a whole, and the next rerun finishes from the record.

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/pbnb/pbnb/cmd/pbnb/internal/lab"
	"github.com/pbnb/pbnb/pbnb/disk"
)

const recordName = ".pbnb-update"

// A change gives one file of the project new content.
type change struct {
	Name string
	Old  []byte // The digest of what it replaces, or nil if that is nothing.
	New  []byte
}

// beforeStep is where tests kill an update.
var beforeStep = func() {}

// updateFiles puts the files in the project as a set. It deletes nothing.
func updateFiles(p lab.Project, all files) error {
	defer lock(p.Dir)()
	var changes []change
	for _, name := range all.names() {
		old, err := digestOf(filepath.Join(p.Dir, name))
		if err != nil {
			return err
		}
		if !bytes.Equal(old, digest(all[name])) {
			changes = append(changes, change{name, old, all[name]})
		}
	}
	return apply(p, changes)
}

// finishUpdate completes an update that was killed, and reports whether there was
// one. A file that has been edited since stays as it is.
func finishUpdate(p lab.Project) (found bool, err error) {
	defer lock(p.Dir)()
	record := filepath.Join(p.Dir, recordName)
	text, err := os.ReadFile(record)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	var recorded, pending []change
	err = json.Unmarshal(text, &recorded)
	if err != nil || slices.ContainsFunc(recorded, func(c change) bool { return !filepath.IsLocal(c.Name) }) {
		return false, fmt.Errorf("%s is damaged: delete it, and save the results again with --update", record)
	}
	for _, c := range recorded {
		now, err := digestOf(filepath.Join(p.Dir, c.Name))
		if err != nil {
			return false, err
		}
		if bytes.Equal(now, c.Old) {
			pending = append(pending, c)
		}
	}
	return true, apply(p, pending)
}

// apply takes the three steps.
func apply(p lab.Project, changes []change) (err error) {
	parts, err := divide(p, changes)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, removeDrafts(parts)) }()
	if err := removeDrafts(parts); err != nil { // Those of an update that was killed.
		return err
	}
	for _, part := range parts {
		beforeStep()
		if err := part.draft(); err != nil {
			return fmt.Errorf("nothing was saved: %w", err)
		}
	}

	record := filepath.Join(p.Dir, recordName)
	text, err := json.Marshal(changes)
	if err != nil {
		return err
	}
	if err := disk.Write(record, text); err != nil {
		return fmt.Errorf("nothing was saved: %w", err)
	}

	for _, part := range parts {
		beforeStep()
		if err := part.swap(); err != nil {
			return fmt.Errorf("%w: mend that and run this again, which saves the rest", err)
		}
	}
	beforeStep()
	return os.Remove(record)
}

func digest(content []byte) []byte {
	sum := sha256.Sum256(content)
	return sum[:]
}

// digestOf returns nil for a file that is not there.
func digestOf(file string) ([]byte, error) {
	content, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return digest(content), err
}

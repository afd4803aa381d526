package parquet

import (
	"errors"
	"fmt"
	"io"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/pbnb/pbnb/pbnb/internal/cells"
	"github.com/pbnb/pbnb/pbnb/table/internal/columnar"
)

// A part is one file, with its footer read.
type part struct {
	columnar.Part
	rows   int64
	groups []format.RowGroup
	names  []string
	fields map[string]*field
}

// A field is a column of a part.
type field struct {
	kind
	err  error // Why it cannot be read.
	size int64 // Once unpacked, as stated.

	// Its values are stored in a chunk of each group of rows, or else follow from the row.
	element  format.SchemaElement
	chunk    int
	computed func(row int64) parquet.Value
}

// rowLabels matches the column in which pandas keeps an index that has no name.
var rowLabels = regexp.MustCompile(`^__index_level_\d+__$`)

func openPart(file columnar.Part) (_ *part, err error) {
	defer survive(&err)
	opened, err := parquet.OpenFile(strings.NewReader(file.Data), int64(len(file.Data)), parquet.SkipPageIndex(true),
		parquet.SkipBloomFilters(true))
	if err != nil {
		return nil, damaged(err)
	}
	if opened.NumRows() < 0 {
		return nil, damaged("its number of rows is negative")
	}
	p := &part{Part: file, rows: opened.NumRows(), groups: opened.Metadata().RowGroups, fields: map[string]*field{}}
	hints := readHints(opened)
	leaves := slices.DeleteFunc(slices.Clone(opened.Metadata().Schema[1:]), func(e format.SchemaElement) bool {
		return e.NumChildren.V > 0
	})
	for _, column := range opened.Root().Columns() {
		name, f := column.Name(), &field{chunk: column.Index()}
		if !column.Leaf() || column.Repeated() {
			f.err = errors.New("it is nested, and a cell cannot hold a list or a record: flatten it")
		} else {
			f.element, f.size = leaves[f.chunk], p.statedSize(f.chunk)
			f.kind, f.err = kindOf(column.Type(), f.element, hints.of(name))
		}
		if rowLabels.MatchString(name) {
			if !f.dates || p.fields[""] != nil {
				continue
			}
			name = ""
		}
		if p.fields[name] != nil {
			return nil, fmt.Errorf("two columns are named %.60q: give each its own name", name)
		}
		p.add(name, f)
	}
	if index := hints.index; index.Name != "" && index.Start+p.rows*index.Step == index.end() {
		p.add(index.Name, &field{kind: integers(true), computed: func(row int64) parquet.Value {
			return parquet.Int64Value(index.Start + row*index.Step)
		}})
	}
	p.addPartitions()
	return p, nil
}

// add takes a field, unless its name is taken.
func (p *part) add(name string, f *field) {
	if p.fields[name] == nil {
		p.names = append(p.names, name)
		p.fields[name] = f
	}
}

func (p *part) statedSize(chunk int) (size int64) {
	for _, group := range p.groups {
		size += min(max(group.Columns[chunk].MetaData.TotalUncompressedSize, 0), cells.MaxBytes+1)
	}
	return size
}

// addPartitions makes a column of each folder like year=2024, as Hive and Spark write them.
func (p *part) addPartitions() {
	unescape := func(text string) string {
		if plain, err := url.PathUnescape(text); err == nil {
			return plain
		}
		return text
	}
	for folder := range strings.SplitSeq(path.Dir(p.Path), "/") {
		name, text, found := strings.Cut(folder, "=")
		if !found || name == "" {
			continue
		}
		value := parquet.ByteArrayValue([]byte(unescape(text)))
		if text == "__HIVE_DEFAULT_PARTITION__" {
			value = parquet.NullValue()
		}
		p.add(unescape(name), &field{
			kind:     kind{text: plainText, untyped: true},
			computed: func(int64) parquet.Value { return value },
		})
	}
}

// read adds the part's values of a field to a column.
func (p *part) read(f *field, b *builder, pages *budget) error {
	b.begin(f.kind, p.rows)
	if f.computed != nil {
		for row := range p.rows {
			if err := b.add(f.computed(row)); err != nil {
				return err
			}
		}
		return nil
	}
	for _, group := range p.groups {
		if group.NumRows == 0 {
			continue
		}
		chunk, err := unpack(p.Data, f.element, group.Columns[f.chunk].MetaData, pages)
		if err != nil {
			return err
		}
		if err := readChunk(chunk, b); err != nil {
			return err
		}
	}
	if b.awaited != 0 {
		return damaged("values are lacking")
	}
	return nil
}

func readChunk(chunk parquet.ColumnChunk, b *builder) error {
	values := parquet.NewColumnChunkValueReader(chunk)
	defer func() { _ = values.Close() }()
	buffer := make([]parquet.Value, min(1024, b.awaited+1))
	for {
		n, errRead := values.ReadValues(buffer)
		for _, v := range buffer[:n] {
			if err := b.add(v); err != nil {
				return err
			}
		}
		if errors.Is(errRead, io.EOF) {
			return nil
		} else if errRead != nil {
			return damaged(errRead)
		}
	}
}

// Package parquet lets table.Read read Parquet files. It is a package of its own
// because its library is slow to link, and a notebook links every cell anew.
// Import it for that effect:
//
//	import _ "github.com/pbnb/pbnb/pbnb/table/parquet"
//
// Each column keeps the type that the file states, so the text "007" stays a
// category. Lists, maps and records are refused.
package parquet

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/parquet-go/parquet-go"

	"github.com/pbnb/pbnb/pbnb/internal/cells"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
	"github.com/pbnb/pbnb/pbnb/table/internal/columnar"
)

func init() { columnar.ReadParquet = read } // Registering is the package's purpose.

func damaged(cause any) error {
	return fmt.Errorf("the Parquet file is damaged or cut short (%v): save it again", cause)
}

// rowLabels matches the column in which pandas keeps an index that has no name.
var rowLabels = regexp.MustCompile(`^__index_level_\d+__$`)

func read(data string) (columns []columnar.Column, err error) {
	// The library trusts the sizes and indices within a file, and may panic on bad ones.
	defer func() {
		if cause := recover(); cause != nil {
			columns, err = nil, damaged(cause)
		}
	}()
	file, err := parquet.OpenFile(strings.NewReader(data), int64(len(data)), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return nil, damaged(err)
	}
	if err := check(file); err != nil {
		return nil, err
	}
	room := int64(cells.MaxBytes)
	for _, field := range file.Root().Columns() {
		if rowLabels.MatchString(field.Name()) {
			continue
		}
		b, err := newBuilder(field, int(file.NumRows()), &room)
		for _, group := range file.RowGroups() {
			if err == nil && group.NumRows() > 0 {
				err = readChunk(group.ColumnChunks()[field.Index()], b)
			}
		}
		if err == nil && b.rows != b.added {
			err = damaged("values are lacking")
		}
		if err != nil {
			return nil, fmt.Errorf("column %.60q: %w", field.Name(), err)
		}
		columns = append(columns, b.finish())
	}
	if columns == nil {
		return nil, errors.New("it holds no columns")
	}
	return columns, nil
}

// check refuses a file by what its footer states, before any value is read.
func check(file *parquet.File) error {
	fields := file.Root().Columns()
	var nested []string
	for _, field := range fields {
		if !field.Leaf() || field.Repeated() {
			nested = append(nested, field.Name())
		}
	}
	if nested != nil {
		return fmt.Errorf("it has nested columns (%s), and a cell cannot hold a list or a record: flatten them, or save the file without them", setting.List(nested))
	}
	if file.NumRows() < 0 {
		return damaged("its number of rows is negative")
	}
	if err := cells.CheckShape(file.NumRows(), int64(len(fields))); err != nil {
		return err
	}
	var size int64
	for _, group := range file.Metadata().RowGroups {
		for _, chunk := range group.Columns {
			size += min(max(chunk.MetaData.TotalUncompressedSize, 0), cells.MaxBytes+1)
		}
	}
	// A run of equal values takes no room in the file, even once decompressed.
	return cells.CheckSize(max(size, file.NumRows()*int64(len(fields))), file.Size())
}

func readChunk(chunk parquet.ColumnChunk, b *builder) error {
	values := parquet.NewColumnChunkValueReader(chunk)
	defer func() { _ = values.Close() }()
	buffer := make([]parquet.Value, min(1024, b.rows+1))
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

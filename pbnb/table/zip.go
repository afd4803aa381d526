package table

import (
	"archive/zip"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pbnb/pbnb/pbnb/internal/cells"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
)

var (
	// clutter matches what a system adds to an archive, and what describes the data.
	clutter   = regexp.MustCompile(`(?i)(^|/)(__MACOSX/|\.[^./]|~\$|(read_?me|licen[cs]e|thumbs|desktop)(\.[^/]*)?$)|/$|\.(pdf|md|names|html?|docx?|r|py|do)$`)
	tableName = regexp.MustCompile(`(?i)\.(csv|tsv|tab|dta|xlsx|parquet)(\.gz)?$`)
	// A file of such a name may hold a table, or only words about one.
	textName = regexp.MustCompile(`(?i)(\.(txt|dat|data|asc)(\.gz)?|(^|/)[^./]+)$`)
	codebook = regexp.MustCompile(`(?i)(code[-_ ]?book|dictionary|meta[-_ ]?data|description|documentation)[^/]*$`)
	// noTable matches what often comes with data, and is no table.
	noTable = regexp.MustCompile(`(?i)(^|/)(citation|notes|about|terms|changelog|manifest)(\.[^/]*)?$|\.(jpe?g|png|gif|wav|json|xml|ya?ml|ipynb|bib)$`)
)

// unzip returns the one table in a zip archive, and its name. A workbook is an
// archive too, and comes back as it is, with no name.
func unzip(data string) (contents, name string, err error) {
	archive, err := zip.NewReader(strings.NewReader(data), int64(len(data)))
	if err != nil && strings.Contains(data, "workbook.xml") {
		return data, "", nil // Its reader tells of the damage.
	} else if err != nil {
		return "", "", damagedZip(err)
	}
	var files []*zip.File
	for _, f := range archive.File {
		switch {
		case path.Base(f.Name) == "workbook.xml":
			return data, "", nil
		case f.Name == "mimetype" || f.Name == "[Content_Types].xml":
			name = f.Name
		case !clutter.MatchString(f.Name):
			files = append(files, f)
		}
	}
	if name != "" {
		return "", "", unreadable("an office document other than xlsx, such as ods or xlsb")
	}
	tables := likelyTables(files)
	if len(tables) != 1 {
		var names []string
		for _, f := range tables {
			names = append(names, f.Name)
		}
		slices.Sort(names)
		return "", "", fmt.Errorf("a zip archive must hold one table, and this one holds %s: "+
			"unzip it, and read the file that you need", setting.List(names))
	}
	contents, err = extract(tables[0], len(data))
	return contents, strings.ToValidUTF8(tables[0].Name, "?"), err
}

// likelyTables returns the files that could be the data. A name that ends like a
// table's counts for more than one like notes.txt, unless that file is the larger.
func likelyTables(files []*zip.File) []*zip.File {
	var named, others, codebooks []*zip.File
	var largest uint64
	for _, f := range files {
		switch {
		case codebook.MatchString(f.Name):
			codebooks = append(codebooks, f)
		case tableName.MatchString(f.Name):
			named = append(named, f)
			largest = max(largest, f.UncompressedSize64)
		default:
			others = append(others, f)
		}
	}
	// A file such as job_descriptions.csv is the data after all, if no other could be.
	couldBeData := func(f *zip.File) bool { return !noTable.MatchString(f.Name) }
	if named == nil && codebooks != nil && !slices.ContainsFunc(others, couldBeData) {
		return codebooks
	}
	if named == nil {
		return others
	}
	for _, f := range others {
		if textName.MatchString(f.Name) && f.UncompressedSize64 > largest {
			named = append(named, f)
		}
	}
	return named
}

func extract(f *zip.File, packed int) (string, error) {
	if f.Flags&1 != 0 {
		return "", fmt.Errorf("%q in the zip archive has a password: unzip it first", f.Name)
	}
	// A file cannot exceed the size that it states, since archive/zip stops there.
	if err := cells.CheckSize(int64(min(f.UncompressedSize64, cells.MaxBytes+1)), int64(packed)); err != nil {
		return "", err
	}
	r, err := f.Open()
	if err != nil {
		return "", damagedZip(err)
	}
	defer func() { _ = r.Close() }()
	contents, _, err := cells.Load(r)
	if err == nil {
		err = cells.CheckSize(int64(len(contents)), int64(packed))
	}
	switch {
	case err != nil:
		return "", fmt.Errorf("%q in the zip archive: %w", f.Name, err)
	case formatOf(contents) == zipFormat && !strings.Contains(contents, "workbook.xml"):
		return "", fmt.Errorf("%q is an archive within an archive: unzip it first", f.Name)
	}
	return contents, nil
}

func damagedZip(cause error) error {
	return fmt.Errorf("the zip archive is damaged, cut short or packed in an unusual way (%v): "+
		"get it again, or unzip it first", cause)
}

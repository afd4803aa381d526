package table

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"
	"strings"
)

// One name can stand for several columns in turn: late is a sum, and then n − late. A rule
// that meets a column of that name must know which it is, or it skips a step or takes one
// twice. So each column has an identity, and a table remembers all that a name has meant.

// An identity tells a column from every other in its table's past. The same operations on
// other rows give the same identities. Renaming, MarkMissing and AsCategory keep them.
type identity struct {
	Name    string `json:"name"`              // When it was made.
	Version int    `json:"version,omitempty"` // Above that of any column that had the name before.
	How     method `json:"how"`
}

// A method says how a column got its values: it is one of these, or a digest of a formula.
type method string

const (
	fromFile method = "read"
	fromGo   method = "given"
	fromJoin method = "joined" // Read from the other table's file.
)

// computedBy returns the method of a formula or a summary, however it is spaced.
func computedBy(formula string) method {
	sum := sha256.Sum256([]byte(strings.Join(strings.Fields(formula), "")))
	return method(hex.EncodeToString(sum[:6]))
}

func (m method) isComputed() bool { return m != fromFile && m != fromGo && m != fromJoin }

// is reports whether both are one column. Append makes one of several, whose methods may differ.
func (id identity) is(other identity) bool {
	return id.Name == other.Name && id.Version == other.Version
}

func (o *origin) identity() identity {
	switch {
	case o.Identity != identity{}:
		return o.Identity
	case o.file != nil:
		return identity{Name: o.Name, How: fromFile}
	}
	return identity{Name: o.Name, How: fromGo}
}

func (c *Column) identity() identity {
	if c.origin == nil {
		return identity{Name: c.name, How: fromGo}
	}
	return c.origin.identity()
}

// identified returns the column under an identity.
func (c *Column) identified(id identity) *Column {
	if c.identity() == id {
		return c
	}
	return c.amended(func(o *origin) { o.Identity = id })
}

// meanings lists the columns that each name has stood for, by the name in lower case.
// Tables share it, so it is copied before it is changed.
type meanings map[string][]identity

func (m meanings) of(name string) []identity { return m[strings.ToLower(name)] }

// add changes m, which must not be shared yet.
func (m meanings) add(name string, id identity) {
	if key := strings.ToLower(name); !slices.Contains(m[key], id) {
		m[key] = append(slices.Clip(m[key]), id)
	}
}

func (m meanings) clone() meanings {
	out := make(meanings, len(m))
	maps.Copy(out, m)
	return out
}

// including returns the meanings with those of some columns.
func (m meanings) including(columns []*Column) meanings {
	first := slices.IndexFunc(columns, func(c *Column) bool { return !slices.Contains(m.of(c.name), c.identity()) })
	if first < 0 {
		return m
	}
	m = m.clone()
	for _, c := range columns[first:] {
		m.add(c.name, c.identity())
	}
	return m
}

// next returns the identity of a new column.
func (m meanings) next(name string, how method) identity {
	id := identity{Name: name, How: how}
	for _, earlier := range m.of(name) {
		id.Version = max(id.Version, earlier.Version+1)
	}
	return id
}

// confuses reports whether a column that is found under a name is not the wanted one, but
// was made like another that had the name. A column that is like none of them is the user's
// own way to give the wanted one.
func (m meanings) confuses(name string, found, wanted identity) bool {
	if found == wanted {
		return false
	}
	return slices.ContainsFunc(m.of(name), func(other identity) bool {
		// All columns from Go share one method, so only their versions tell them apart.
		return !other.is(wanted) && other.How == found.How && (found.How != fromGo || other == found)
	})
}

// AsFinished declares that the named columns hold just what a rule reads. The rule then
// does not derive them, and does not refuse them for holding no level that it knows.
// That serves for made-up cases, and where a rule cannot tell whether a step was taken.
func (t *Table) AsFinished(names ...string) (*Table, error) {
	columns, err := t.named("AsFinished", names)
	if err != nil {
		return nil, err
	}
	for j, c := range columns {
		columns[j] = c.asFinished()
	}
	return t.put(columns...)
}

func (c *Column) asFinished() *Column {
	out := *c
	out.finished, out.cutOff = true, nil
	return &out
}

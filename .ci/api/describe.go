package main

import (
	"cmp"
	"fmt"
	"go/types"
	"slices"
	"strings"
)

// A describer gathers the facts about a module that its users may rely on.
type describer struct {
	module string
	lines  []string
	names  map[*types.TypeName]string // What each type is called, wherever it is defined.
}

// describe returns the facts about a module's public packages, in order.
//
// A type keeps the name under which the record describes it. So it may move to
// another package, if an alias stays behind: its fields and methods, and every
// signature that mentions it, then read as before.
func describe(module string, public []*types.Package, record []string) []string {
	d := describer{module: module, names: map[*types.TypeName]string{}}
	var exported []types.Object
	for _, pkg := range public {
		for _, name := range pkg.Scope().Names() {
			if obj := pkg.Scope().Lookup(name); obj.Exported() {
				exported = append(exported, obj)
			}
		}
	}
	for _, obj := range exported {
		if t := definition(obj); t != nil && slices.ContainsFunc(record, func(line string) bool {
			return strings.HasPrefix(line, d.nameOf(obj)+": type") && !strings.Contains(line, " = ")
		}) {
			d.names[t] = d.nameOf(obj)
		}
	}
	// A type that is new goes by its own name, or by an alias if users know no other.
	for _, obj := range exported {
		if t := definition(obj); t != nil && (t == obj || d.isHidden(t)) {
			d.names[t] = cmp.Or(d.names[t], d.nameOf(obj))
		}
	}
	for _, obj := range exported {
		d.describeObject(obj)
	}
	return slices.Compact(slices.Sorted(slices.Values(d.lines)))
}

// definition returns the defined type that obj is or stands for, or else nil.
func definition(obj types.Object) *types.TypeName {
	_, isType := obj.(*types.TypeName)
	if t, ok := types.Unalias(obj.Type()).(*types.Named); isType && ok && t.TypeArgs().Len() == 0 {
		return t.Obj()
	}
	return nil
}

func (d *describer) add(subject, fact string) {
	d.lines = append(d.lines, subject+": "+fact)
}

func (d *describer) qualifier(p *types.Package) string {
	return strings.TrimPrefix(p.Path(), d.module+"/")
}

func (d *describer) nameOf(obj types.Object) string {
	return d.qualifier(obj.Pkg()) + "." + obj.Name()
}

func (d *describer) describeObject(obj types.Object) {
	switch name := d.nameOf(obj); obj := obj.(type) {
	case *types.Const:
		d.add(name, "const "+d.spell(obj.Type())+" = "+obj.Val().ExactString())
	case *types.Var:
		d.add(name, "var "+d.spell(obj.Type()))
	case *types.Func:
		d.add(name, d.spell(obj.Type()))
	case *types.TypeName:
		if d.names[definition(obj)] == name {
			d.describeType(name, types.Unalias(obj.Type()).(*types.Named))
		} else {
			generic := obj.Type().(interface{ TypeParams() *types.TypeParamList })
			d.add(name, "type"+d.typeParams(generic.TypeParams())+" = "+d.spell(obj.Type()))
		}
	}
}

func (d *describer) describeType(name string, t *types.Named) {
	kind := "struct"
	if _, ok := t.Underlying().(*types.Struct); !ok {
		kind = d.spell(t.Underlying())
	}
	d.add(name, "type"+d.typeParams(t.TypeParams())+" "+kind)
	if s, ok := t.Underlying().(*types.Struct); ok {
		// Even an unexported slice would take == and map keys from users.
		if types.Comparable(t) {
			d.add(name, "comparable")
		}
		d.describeFields(name, t, s, map[*types.Struct]bool{})
	}
	// A value's methods are listed for the pointer too, so that moving one from
	// the pointer to the value only adds a line.
	for kind, receiver := range map[string]types.Type{"method": t, "pointer method": types.NewPointer(t)} {
		for m := range types.NewMethodSet(receiver).Methods() {
			if m.Obj().Exported() {
				d.add(name+"."+m.Obj().Name(), kind+strings.TrimPrefix(d.spell(m.Type()), "func"))
			}
		}
	}
}

// describeFields lists the fields of s that can be selected on outer, which is
// s or embeds it. A field's tag counts, since it names a key in stored files.
// So does the lack of one, which makes the field's name the key.
func (d *describer) describeFields(name string, outer types.Type, s *types.Struct, seen map[*types.Struct]bool) {
	seen[s] = true
	for i := range s.NumFields() {
		f := s.Field(i)
		if selected, _, _ := types.LookupFieldOrMethod(outer, true, f.Pkg(), f.Name()); f.Exported() && selected == f {
			kind := "field "
			if s != outer.Underlying() {
				kind = "promoted field " // No key in a literal.
			}
			d.add(name+"."+f.Name(), kind+d.spell(f.Type()))
			d.add(name+"."+f.Name(), "tag "+cmp.Or(s.Tag(i), "none"))
		}
		t := f.Type()
		if p, ok := t.(*types.Pointer); ok {
			t = p.Elem()
		}
		if inner, ok := t.Underlying().(*types.Struct); ok && f.Embedded() && !seen[inner] {
			d.describeFields(name, outer, inner, seen)
		}
	}
}

// spell writes a type without the names of parameters, which are free to change.
func (d *describer) spell(t types.Type) string {
	switch t := types.Unalias(t).(type) {
	case *types.Named:
		return d.spellNamed(t)
	case *types.Pointer:
		return "*" + d.spell(t.Elem())
	case *types.Slice:
		return "[]" + d.spell(t.Elem())
	case *types.Array:
		return fmt.Sprintf("[%d]%s", t.Len(), d.spell(t.Elem()))
	case *types.Map:
		return "map[" + d.spell(t.Key()) + "]" + d.spell(t.Elem())
	case *types.Signature:
		return "func" + d.typeParams(t.TypeParams()) + d.tuple(t.Params(), t.Variadic()) +
			strings.TrimSuffix(" "+d.tuple(t.Results(), false), " ()")
	case *types.Interface:
		if t.IsMethodSet() {
			return d.spellInterface(t)
		}
	}
	return types.TypeString(types.Unalias(t), d.qualifier)
}

// spellInterface puts all methods on one line, because a new one breaks users'
// implementations. With an unexported method there can be none of those.
func (d *describer) spellInterface(t *types.Interface) string {
	var methods []string
	for m := range t.Methods() {
		if !m.Exported() {
			return "sealed interface"
		}
		methods = append(methods, m.Name()+strings.TrimPrefix(d.spell(m.Type()), "func"))
	}
	return "interface{" + strings.Join(methods, "; ") + "}"
}

func (d *describer) spellNamed(t *types.Named) string {
	obj := t.Obj()
	if obj.Pkg() == nil {
		return obj.Name() // Such as error.
	}
	if d.names[obj] == "" && d.isHidden(obj) {
		// Once a signature mentions it, its fields and methods are in users' reach.
		d.names[obj] = d.nameOf(obj)
		d.describeType(d.names[obj], t.Origin())
	}
	var args []string
	for arg := range t.TypeArgs().Types() {
		args = append(args, d.spell(arg))
	}
	return cmp.Or(d.names[obj], d.nameOf(obj)) + strings.TrimSuffix("["+strings.Join(args, ", ")+"]", "[]")
}

// isHidden reports whether a type is ours, and users cannot write its own name.
func (d *describer) isHidden(obj *types.TypeName) bool {
	return obj.Pkg() != nil && strings.HasPrefix(obj.Pkg().Path(), d.module+"/") && (!obj.Exported() || isInternal(obj.Pkg().Path()))
}

func (d *describer) tuple(t *types.Tuple, variadic bool) string {
	var parts []string
	for v := range t.Variables() {
		parts = append(parts, d.spell(v.Type()))
	}
	if last := len(parts) - 1; variadic {
		parts[last] = "..." + strings.TrimPrefix(parts[last], "[]")
	}
	return "(" + strings.Join(parts, ", ") + ")"
}

func (d *describer) typeParams(list *types.TypeParamList) string {
	if list.Len() == 0 {
		return ""
	}
	var parts []string
	for p := range list.TypeParams() {
		parts = append(parts, p.Obj().Name()+" "+d.spell(p.Constraint()))
	}
	return "[" + strings.Join(parts, ", ") + "]"
}

package syntax

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"
)

// A printer shows a tree by reflection, so that no field can be left out. Zero fields are not shown.
type printer struct {
	nodes []Node // all that were printed
}

func (p *printer) print(v reflect.Value) string {
	switch v.Kind() {
	case reflect.Interface:
		return p.print(v.Elem())
	case reflect.Pointer:
		if _, isIdent := v.Interface().(*Ident); !isIdent {
			p.nodes = append(p.nodes, v.Interface().(Node))
		}
		return p.print(v.Elem())
	case reflect.Slice:
		return "[" + strings.Join(p.elements(v), ", ") + "]"
	case reflect.Struct:
		return p.structure(v)
	}
	return fmt.Sprint(v)
}

func (p *printer) elements(v reflect.Value) (parts []string) {
	for _, element := range v.Seq2() {
		parts = append(parts, p.print(element))
	}
	return parts
}

func (p *printer) structure(v reflect.Value) string {
	switch n := v.Interface().(type) {
	case Ident:
		if n.Quoted {
			return strconv.Quote(n.Name)
		}
		return n.Name
	case Name:
		return strings.Join(p.elements(v.FieldByName("Parts")), ".")
	case TypeName:
		return n.Name + strings.TrimSuffix(fmt.Sprint(n.Args), "[]")
	case Literal:
		if n.Kind == StringLiteral {
			return "'" + strings.ReplaceAll(n.Value, "\n", `\n`) + "'"
		}
		return n.Value + map[LiteralKind]string{NullLiteral: "NULL"}[n.Kind]
	case Call:
		parts := append([]string{n.Name}, p.elements(v.FieldByName("Args"))...)
		return "(" + strings.Join(append(parts, p.fields(v, "Name Args Operator")...), " ") + ")"
	}
	name, parts := v.Type().Name(), p.fields(v, "")
	if len(parts) == 1 && wrappers[name] {
		_, only, _ := strings.Cut(parts[0], "=")
		return only
	}
	return name + "{" + strings.Join(parts, " ") + "}"
}

// wrappers are shown as their one field, when they have no other.
var wrappers = setOf("Query SelectItem TableRef OrderItem")

func (p *printer) fields(v reflect.Value, except string) (parts []string) {
	skipped := setOf("Pos " + except)
	for field, value := range v.Fields() {
		switch {
		case !field.IsExported() || skipped[field.Name] || value.IsZero():
		case value.Kind() == reflect.Bool:
			parts = append(parts, field.Name)
		default:
			parts = append(parts, field.Name+"="+p.print(value))
		}
	}
	return parts
}

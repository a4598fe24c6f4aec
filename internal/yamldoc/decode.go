package yamldoc

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/api/resource"
)

// A Mismatch is a value that its field cannot hold.
type Mismatch struct {
	Path Path
	At   *Node
	// Message completes a sentence that starts with the path: "must be a string, not a boolean".
	Message string
	// WantsString says that the field takes a string, so that quotes would mend a number or a boolean.
	WantsString bool
}

// Err gives the mismatch as an error with its position.
func (m Mismatch) Err() error {
	return m.At.Errorf("%s", strings.TrimSpace(m.Path.String()+" "+m.Message))
}

// A Decoder fills Go values from trees by their json tags, as the API server does: keys are
// case-sensitive, null leaves the zero value, and no scalar is converted to another type.
type Decoder struct {
	// Skip, if set, says which known fields of a struct to leave alone.
	Skip func(owner reflect.Type, field string) bool
	// Unknown, if set, is told of each key that its struct lacks. The path leads to the struct and is
	// reused: clone it to keep it.
	Unknown func(owner reflect.Type, path Path, key, value *Node)

	mismatches []Mismatch
}

// Decode fills what the pointer points to, ignoring unknown keys, and returns the first mismatch.
func (n *Node) Decode(pointer any) error {
	if mismatches := (Decoder{}).Decode(n, pointer); len(mismatches) > 0 {
		return mismatches[0].Err()
	}
	return nil
}

// Decode fills what the pointer points to. A value that does not fit is left out and returned.
func (d Decoder) Decode(n *Node, pointer any) []Mismatch {
	d.decode(n, reflect.ValueOf(pointer).Elem(), make(Path, 0, 12))
	return d.mismatches
}

// refuse records a mismatch. It returns false, which is what the decode methods return for one.
func (d *Decoder) refuse(n *Node, path Path, format string, args ...any) bool {
	mismatch := Mismatch{Path: slices.Clone(path), At: n, Message: fmt.Sprintf(format, args...)}
	d.mismatches = append(d.mismatches, mismatch)
	return false
}

func (d *Decoder) expect(n *Node, kind Kind, path Path) bool {
	if n.Kind == kind {
		return true
	}
	message := fmt.Sprintf("must be %s, not %s", kind, n.Kind)
	mismatch := Mismatch{Path: slices.Clone(path), At: n, Message: message, WantsString: kind == String}
	d.mismatches = append(d.mismatches, mismatch)
	return false
}

func (d *Decoder) decode(n *Node, out reflect.Value, path Path) bool {
	if n.IsNull() {
		return true
	}
	switch out.Kind() {
	case reflect.Pointer:
		return d.decodePointer(n, out, path)
	case reflect.Struct:
		return d.decodeStruct(n, out, path)
	case reflect.Map:
		return d.expect(n, Map, path) && d.decodeMap(n, out, path)
	case reflect.Slice:
		if !d.expect(n, List, path) {
			return false
		}
		out.Set(reflect.MakeSlice(out.Type(), len(n.Content), len(n.Content)))
		for i, item := range n.Content {
			d.decode(item, out.Index(i), append(path, Step{Index: i, IsIndex: true}))
		}
	case reflect.Interface:
		out.Set(reflect.ValueOf(n.Value()))
	case reflect.String:
		if !d.expect(n, String, path) {
			return false
		}
		out.SetString(n.Text)
	case reflect.Bool:
		out.SetBool(n.IsTrue())
		return d.expect(n, Bool, path)
	case reflect.Int, reflect.Int32, reflect.Int64:
		return d.decodeInteger(n, out, path)
	default:
		return d.refuse(n, path, "cannot be read as %s", out.Type())
	}
	return true
}

func (d *Decoder) decodePointer(n *Node, out reflect.Value, path Path) bool {
	// A *Node field keeps the tree itself, for values whose position matters later.
	if out.Type() == reflect.TypeFor[*Node]() {
		out.Set(reflect.ValueOf(n))
		return true
	}
	target := reflect.New(out.Type().Elem())
	ok := d.decode(n, target.Elem(), path)
	if ok {
		out.Set(target)
	}
	return ok
}

func (d *Decoder) decodeInteger(n *Node, out reflect.Value, path Path) bool {
	whole, ok := n.Integer()
	switch {
	case n.Kind != Int && n.Kind != Float:
		return d.refuse(n, path, "must be a whole number, not %s", n.Kind)
	case !ok || out.OverflowInt(whole):
		return d.refuse(n, path, "must be a whole number of at most %d bits, not %s", out.Type().Bits(), n.Text)
	}
	out.SetInt(whole)
	return true
}

func (d *Decoder) decodeMap(n *Node, out reflect.Value, path Path) bool {
	out.Set(reflect.MakeMapWithSize(out.Type(), len(n.Content)/2))
	name := reflect.New(out.Type().Key()).Elem()
	element := reflect.New(out.Type().Elem()).Elem()
	for i := 0; i < len(n.Content); i += 2 {
		key := n.Content[i]
		element.SetZero()
		if d.decode(n.Content[i+1], element, append(path, Step{Key: key.Text})) {
			name.SetString(key.canonical())
			out.SetMapIndex(name, element)
		}
	}
	return true
}

func (d *Decoder) decodeStruct(n *Node, out reflect.Value, path Path) bool {
	switch target := out.Addr().Interface().(type) {
	case *resource.Quantity:
		quantity, err := n.Quantity()
		*target = quantity
		if err != nil {
			return d.refuse(n, path, "%v", err)
		}
		return true
	case json.Unmarshaler:
		text, err := json.Marshal(n.Value())
		if err == nil {
			err = target.UnmarshalJSON(text)
		}
		if err != nil {
			return d.refuse(n, path, "cannot be %s: %v", n.Kind, err)
		}
		return true
	}
	if !d.expect(n, Map, path) {
		return false
	}
	fields := fieldsOf(out.Type())
	for i := 0; i < len(n.Content); i += 2 {
		key := n.Content[i]
		value := n.Content[i+1]
		switch index, known := fields[key.Text]; {
		case !known && d.Unknown != nil:
			d.Unknown(out.Type(), path, key, value)
		case known && (d.Skip == nil || !d.Skip(out.Type(), key.Text)):
			d.decode(value, out.FieldByIndex(index), append(path, Step{Key: key.Text}))
		}
	}
	return true
}

// Quantity reads a Kubernetes quantity from a string or a number.
func (n *Node) Quantity() (resource.Quantity, error) {
	if !n.IsScalar() {
		return resource.Quantity{}, fmt.Errorf("must be a quantity such as 500m or 2Gi")
	}
	text := strings.TrimSpace(n.canonical())
	// ParseQuantity computes the power in full, which takes minutes for an exponent of nine digits.
	if i := strings.LastIndexAny(text, "eE"); i < 0 || len(strings.TrimLeft(text[i+1:], "+-0")) <= 3 {
		if quantity, err := resource.ParseQuantity(text); err == nil {
			return quantity, nil
		}
	}
	return resource.Quantity{}, fmt.Errorf("must be a quantity such as 500m or 2Gi, not %q", n.Text)
}

// FieldNames lists the keys that a struct type accepts, sorted.
func FieldNames(owner reflect.Type) []string { return slices.Sorted(maps.Keys(fieldsOf(owner))) }

var fieldCache sync.Map

func fieldsOf(owner reflect.Type) map[string][]int {
	if cached, ok := fieldCache.Load(owner); ok {
		if fields, ok := cached.(map[string][]int); ok {
			return fields
		}
	}
	fields := map[string][]int{}
	for i := range owner.NumField() {
		field := owner.Field(i)
		switch name, _, _ := strings.Cut(field.Tag.Get("json"), ","); {
		case name == "" && field.Anonymous && field.Type.Kind() == reflect.Struct:
			for inner, index := range fieldsOf(field.Type) {
				fields[inner] = append([]int{i}, index...)
			}
		case name != "" && name != "-":
			fields[name] = []int{i}
		}
	}
	fieldCache.Store(owner, fields)
	return fields
}

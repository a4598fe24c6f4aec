package memo

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

// Values are encoded by reflection, so that a field which is added to a type can be left out of neither a key nor a
// stored result. Unlike encoding/gob, this keeps pointers that are equal equal. Only the build that wrote an entry
// reads it, so the format names no type.
//
// Every value starts with a number. It is 0 for the zero value, which ends there.
const (
	zeroTag = iota
	// contentTag is followed by the value's content.
	contentTag
	// viewFileTag is followed by the name of a file that the view has.
	viewFileTag
	// firstRepeatTag and those above it stand for the pointers, or the long strings, that came before.
	firstRepeatTag
)

// longString is the length from which a string is written only once. A document repeats the text of its file.
const longString = 32

var (
	nodeType = reflect.TypeFor[yamldoc.Node]()
	fileType = reflect.TypeFor[yamldoc.File]()
	posType  = reflect.TypeFor[yamldoc.Pos]()
)

type encoder struct {
	out   []byte
	fault error
	// pointers lists the pointers that have been written, and pointerIndex and stringIndex find earlier ones.
	pointers     []reflect.Value
	pointerIndex map[any]int
	stringIndex  map[string]int

	// references is set for a result.
	references *references
	// forKey says that the output is only hashed, and never decoded.
	forKey bool
	// positions, if set, takes the positions of YAML nodes.
	positions *encoder
}

func newEncoder() *encoder {
	return &encoder{pointerIndex: map[any]int{}, stringIndex: map[string]int{}}
}

// encode returns "" and an error for a value that holds a function, an interface or a private field that is set.
func encode[T any](value T, known *references) (string, error) {
	e := newEncoder()
	if known != nil {
		e.references = known
		e.pointers = slices.Clone(known.pointers)
		for i, pointer := range known.pointers {
			e.pointerIndex[pointer.Interface()] = i
		}
	}
	e.value(reflect.ValueOf(&value).Elem())
	if e.fault != nil {
		return "", e.fault
	}
	return string(e.out), nil
}

func (e *encoder) number(n int) { e.out = binary.AppendVarint(e.out, int64(n)) }

func (e *encoder) text(text string) {
	e.number(len(text))
	e.out = append(e.out, text...)
}

func (e *encoder) value(v reflect.Value) {
	switch {
	case v.IsZero():
		e.number(zeroTag)
	case !v.CanInterface():
		e.fault = fmt.Errorf("a private field of the type %s cannot be stored", v.Type())
	case v.Kind() == reflect.String:
		e.string(v.String())
	case v.Kind() == reflect.Pointer:
		e.pointer(v)
	default:
		e.number(contentTag)
		e.content(v)
	}
}

func (e *encoder) string(text string) {
	if len(text) >= longString {
		if index, repeated := e.stringIndex[text]; repeated {
			e.number(firstRepeatTag + index)
			return
		}
		e.stringIndex[text] = len(e.stringIndex)
	}
	e.number(contentTag)
	e.text(text)
}

func (e *encoder) pointer(v reflect.Value) {
	if index, repeated := e.pointerIndex[v.Interface()]; repeated {
		if known := e.references; known != nil && index >= known.firstPosition && index < len(known.pointers) {
			known.usesPositions = true
		}
		e.number(firstRepeatTag + index)
		return
	}
	e.pointerIndex[v.Interface()] = len(e.pointers)
	e.pointers = append(e.pointers, v)
	if file, isFile := v.Interface().(*yamldoc.File); isFile && e.isInView(file) {
		e.number(viewFileTag)
		e.text(file.Name)
		return
	}
	e.number(contentTag)
	e.value(v.Elem())
}

func (e *encoder) isInView(file *yamldoc.File) bool {
	if e.references == nil || file.Rendered || file.Text == "" {
		return false
	}
	inView, _ := e.references.view.Text(file.Name) // A file that cannot be read is not this one.
	return inView == file
}

func (e *encoder) content(v reflect.Value) {
	switch kind := v.Kind(); {
	case kind == reflect.Bool:
	case v.CanInt():
		e.out = binary.AppendVarint(e.out, v.Int())
	case v.CanUint():
		e.out = binary.AppendUvarint(e.out, v.Uint())
	case v.CanFloat():
		e.out = binary.AppendUvarint(e.out, math.Float64bits(v.Float()))
	case kind == reflect.Slice && v.Type().Elem().Kind() == reflect.Uint8:
		e.text(string(v.Bytes()))
	case kind == reflect.Slice:
		e.number(v.Len())
		for i := range v.Len() {
			e.value(v.Index(i))
		}
	case kind == reflect.Map && v.Type().Key().Kind() == reflect.String:
		e.entries(v)
	case kind == reflect.Struct:
		e.fields(v)
	case kind == reflect.Interface && e.forKey:
		e.text(v.Elem().Type().String())
		e.value(v.Elem())
	default:
		e.fault = fmt.Errorf("a value of the type %s cannot be stored", v.Type())
	}
}

func (e *encoder) entries(v reflect.Value) {
	keys := v.MapKeys()
	slices.SortFunc(keys, func(a, b reflect.Value) int { return cmp.Compare(a.String(), b.String()) })
	e.number(len(keys))
	for _, key := range keys {
		e.value(key)
		e.value(v.MapIndex(key))
	}
}

func (e *encoder) fields(v reflect.Value) {
	for i := range v.NumField() {
		switch field := v.Field(i); {
		case e.positions != nil && v.Type() == nodeType && field.Type() == posType:
			e.positions.value(field)
		case e.forKey && v.Type() == fileType && fileType.Field(i).Name == "Text":
			// The settings hold what they took from the file. The rest of it decides nothing.
		default:
			e.value(field)
		}
	}
}

package memo

import (
	"encoding/binary"
	"math"
	"reflect"
	"slices"

	"github.com/schedlint/schedlint/internal/files"
)

// A decoder trusts its input, which this build encoded and which was checked against its digest.
type decoder struct {
	rest     string
	pointers []reflect.Value
	strings  []string
	view     *files.FS
}

// decode undoes encode. The strings in its result are parts of encoded, and not copies.
func decode[T any](encoded string, known *references) T {
	d := decoder{rest: encoded}
	if known != nil {
		d.pointers = slices.Clone(known.pointers)
		d.view = known.view
	}
	var value T
	d.value(reflect.ValueOf(&value).Elem())
	return value
}

// head returns enough of the input to hold any number.
func (d *decoder) head() []byte { return []byte(d.rest[:min(len(d.rest), binary.MaxVarintLen64)]) }

func (d *decoder) signed() int64 {
	n, length := binary.Varint(d.head())
	d.rest = d.rest[length:]
	return n
}

func (d *decoder) unsigned() uint64 {
	n, length := binary.Uvarint(d.head())
	d.rest = d.rest[length:]
	return n
}

func (d *decoder) number() int { return int(d.signed()) }

func (d *decoder) text() string {
	length := d.number()
	text := d.rest[:length]
	d.rest = d.rest[length:]
	return text
}

func (d *decoder) value(into reflect.Value) {
	switch tag := d.number(); {
	case tag == zeroTag:
	case tag == contentTag:
		d.content(into)
	case tag == viewFileTag:
		file, _ := d.view.Text(d.text()) // The render read it, so it is as it was.
		into.Set(reflect.ValueOf(file))
		d.pointers = append(d.pointers, reflect.ValueOf(file))
	case into.Kind() == reflect.String:
		into.SetString(d.strings[tag-firstRepeatTag])
	default:
		into.Set(d.pointers[tag-firstRepeatTag])
	}
}

func (d *decoder) content(into reflect.Value) {
	switch kind := into.Kind(); {
	case kind == reflect.Bool:
		into.SetBool(true)
	case into.CanInt():
		into.SetInt(d.signed())
	case into.CanUint():
		into.SetUint(d.unsigned())
	case into.CanFloat():
		into.SetFloat(math.Float64frombits(d.unsigned()))
	case kind == reflect.String:
		into.SetString(d.text())
		if into.Len() >= longString {
			d.strings = append(d.strings, into.String())
		}
	case kind == reflect.Pointer:
		pointer := reflect.New(into.Type().Elem())
		into.Set(pointer)
		d.pointers = append(d.pointers, pointer)
		d.value(pointer.Elem())
	case kind == reflect.Slice && into.Type().Elem().Kind() == reflect.Uint8:
		into.SetBytes([]byte(d.text()))
	case kind == reflect.Slice:
		length := d.number()
		into.Set(reflect.MakeSlice(into.Type(), length, length))
		for i := range length {
			d.value(into.Index(i))
		}
	case kind == reflect.Map:
		d.entries(into)
	default:
		for i := range into.NumField() {
			d.value(into.Field(i))
		}
	}
}

func (d *decoder) entries(into reflect.Value) {
	into.Set(reflect.MakeMap(into.Type()))
	for range d.number() {
		key := reflect.New(into.Type().Key()).Elem()
		value := reflect.New(into.Type().Elem()).Elem()
		d.value(key)
		d.value(value)
		into.SetMapIndex(key, value)
	}
}

package option

import (
	"encoding"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"
)

// Words returns the option's value as a user would type it: a word for each item
// of a list, and none for a value that is empty or not given.
func (o Option) Words() []string {
	var word string
	switch value := o.Value.(type) {
	case *[]string:
		return *value
	case **int:
		if *value != nil {
			word = strconv.Itoa(**value)
		}
	case encoding.TextMarshaler:
		text, _ := value.MarshalText() // ours never fail
		word = string(text)
	default:
		word = fmt.Sprint(reflect.ValueOf(value).Elem())
	}
	if word == "" {
		return nil
	}
	return []string{word}
}

// Set reads the text of a form's field, in which a list has an item on each line.
func (o Option) Set(text string) (err error) {
	wanted := "a whole number"
	switch place := o.Value.(type) {
	case *bool:
		*place, err = strconv.ParseBool(text)
		wanted = "true or false"
	case *int:
		*place, err = strconv.Atoi(text)
	case **int:
		*place = new(int)
		**place, err = strconv.Atoi(text)
	case *float64:
		*place, err = strconv.ParseFloat(text, 64)
		wanted = "a number, such as 0.5 or 10"
	case *string:
		*place = text
	case *[]string:
		*place = nil
		for item := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || o.Split && r == ',' }) {
			if item = strings.TrimSpace(item); item != "" {
				*place = append(*place, item)
			}
		}
	case encoding.TextUnmarshaler:
		return place.UnmarshalText([]byte(text))
	}
	if err != nil {
		return errors.New("give " + wanted)
	}
	return nil
}

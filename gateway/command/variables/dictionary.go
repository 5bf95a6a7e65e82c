// Package variables is a node's dictionary and environment, and the commands that set and show them.
package variables

import (
	"maps"
	"os"
	"slices"
	"strings"

	"tributary/dialect/pgerr"
	"tributary/gateway/command"
	"tributary/internal/state"
)

// maxBytes bounds all the values that have been set, as they are saved together.
const maxBytes = 32 << 20

// Dictionary holds variables under names such as "!a" and "$B". What is set comes before the presets and the
// environment. That of the process is never changed, as it steers libraries and may be shared with other nodes.
type Dictionary struct {
	presets func() map[string]string
	set     *state.File[map[string]string]
}

// Open reads the variables that were set. presets gives those that the node sets itself, as they are now.
func Open(path string, presets func() map[string]string) (*Dictionary, error) {
	set, err := state.Open[map[string]string](path)
	return &Dictionary{presets, set}, err
}

// Get is a command.Variables.
func (d *Dictionary) Get(name string) (value string, ok bool) {
	if value, ok = d.set.Get()[name]; ok {
		return value, true
	}
	if variable, ok := strings.CutPrefix(name, "$"); ok {
		return os.LookupEnv(variable)
	}
	value, ok = d.presets()[name]
	return value, ok
}

// entries is the dictionary without the environment.
func (d *Dictionary) entries() map[string]string {
	all := d.presets()
	maps.Copy(all, d.set.Get())
	maps.DeleteFunc(all, func(name, _ string) bool { return name[0] == '$' })
	return all
}

func (d *Dictionary) put(name, value string) error {
	return d.set.Update(func(all *map[string]string) error {
		if *all == nil {
			*all = map[string]string{}
		}
		(*all)[name] = value
		size := 0
		for name, value := range *all {
			size += len(name) + len(value)
		}
		if size > maxBytes {
			return pgerr.New(pgerr.ProgramLimitExceeded, "the variables of a node may hold %d MB in all", maxBytes>>20)
		}
		return nil
	})
}

func (d *Dictionary) remove(name string) error {
	return d.set.Update(func(all *map[string]string) error {
		if _, ok := (*all)[name]; !ok {
			return pgerr.New(pgerr.UndefinedObject, "variable %s was not set by a command", name)
		}
		delete(*all, name)
		return nil
	})
}

// shown is a value as a reply may hold it. A copy of a secret under another name is one too.
func (d *Dictionary) shown(name, value string) string {
	if value != "" && (command.IsSecretName(name) || d.isSecret(value)) {
		return command.Mask
	}
	return command.Masked(value)
}

func (d *Dictionary) isSecret(value string) bool {
	for name, other := range d.set.Get() {
		if other == value && command.IsSecretName(name) {
			return true
		}
	}
	return slices.ContainsFunc(os.Environ(), func(entry string) bool {
		name, other, _ := strings.Cut(entry, "=")
		return other == value && command.IsSecretName(name)
	})
}

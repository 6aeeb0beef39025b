package config

import (
	"path/filepath"
	"reflect"
	"strings"
	"time"
)

// NeedRestart returns the keys that differ in next and take effect only after a
// restart. A reload applies only the rules, the people, telegram.users and the rotation.
func (c *Config) NeedRestart(next *Config) []string {
	started := c.withTokens().settings()
	changed := next.withTokens().settings()
	var keys []string
	for i, s := range started {
		reloads := s.key == "people" || s.key == "telegram.users" || strings.HasPrefix(s.key, "oncall.")
		if !reloads && !sameValue(s.field, changed[i].field) {
			keys = append(keys, s.key)
		}
	}
	return keys
}

// withTokens returns a copy with the generated tokens that [Config.PrepareData]
// would find. It generates none.
func (c Config) withTokens() *Config {
	for name, token := range map[string]*Secret{"health.token": &c.Health.Token, "admin.token": &c.Admin.Token} {
		if *token == "" {
			text, _ := readText(filepath.Join(c.Data, name)) // without the file, a restart makes another token
			*token = Secret(Trim(text))
		}
	}
	return &c
}

func sameValue(a, b any) bool {
	if zone, ok := a.(**time.Location); ok { // compare by name, since a Location also holds a cache
		return (*zone).String() == (*b.(**time.Location)).String()
	}
	return reflect.DeepEqual(a, b)
}

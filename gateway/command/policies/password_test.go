package policies

import "testing"

func TestAPasswordIsRefusedHoweverItIsWritten(t *testing.T) {
	for policy, refused := range map[string]bool{
		`{"c": {"password": 123456}}`:                    true,
		`{"c": {"login": {"db_password": 123456}}}`:      true,
		`{"c": {"script": ["connect x pasword = abc"]}}`: true,
		`{"c": {"password_length": 8}}`:                  false,
		`{"c": {"password": null, "secret": false}}`:     false,
		`{"c": {"password": {"type": "string"}}}`:        false,
	} {
		if _, err := readPublication(policy); (err != nil) != refused {
			t.Errorf("%s gave %v, want it refused: %v", policy, err, refused)
		}
	}
}

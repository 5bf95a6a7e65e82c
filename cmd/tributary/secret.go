package main

import (
	"fmt"

	"tributary/internal/secret"
)

type newSecret struct{}

func (newSecret) Run() error {
	_, err := fmt.Println(secret.New())
	return err
}

// secrets are the flags that let a node listen beyond loopback.
type secrets struct {
	Secret            string `placeholder:"TEXT" help:"The network's secret, the same on every node. Other users of the machine can see a flag: prefer the variable or the file."`
	SecretFile        string `placeholder:"FILE" help:"A file of secrets, one to a line: the first is used and all are accepted. It is read again when it changes."`
	AdminPassword     string `placeholder:"TEXT" help:"The password of the user admin at this node. With one, every client must log in."`
	AdminPasswordFile string `placeholder:"FILE" help:"A file that holds that password."`
}

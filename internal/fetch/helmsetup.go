package fetch

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"strings"

	"go.yaml.in/yaml/v3"
	"helm.sh/helm/v3/pkg/helmpath"
)

// An addedRepository is what `helm repo add` recorded. Its pass_credentials_all is not read, since credentials go
// to their own host alone.
type addedRepository struct {
	Name     string `yaml:"name"`
	URL      string `yaml:"url"`
	Username string `yaml:"username"`
	Password string `yaml:"password"`
	CAFile   string `yaml:"caFile"`
	CertFile string `yaml:"certFile"`
	KeyFile  string `yaml:"keyFile"`
	Insecure bool   `yaml:"insecure_skip_tls_verify"`
}

func readAddedRepositories() ([]addedRepository, error) {
	path := cmp.Or(os.Getenv("HELM_REPOSITORY_CONFIG"), helmpath.ConfigPath("repositories.yaml"))
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	var file struct {
		Repositories []addedRepository `yaml:"repositories"`
	}
	if yaml.Unmarshal(data, &file) != nil { // The parser's message may quote a password.
		return nil, fmt.Errorf("%s is not a valid list of Helm repositories", path)
	}
	return file.Repositories, nil
}

// findAddedRepository looks for a URL or an "@alias". A URL that was never added stands for itself.
func findAddedRepository(all []addedRepository, repository string) (addedRepository, error) {
	alias, isAlias := strings.CutPrefix(repository, "@")
	for _, added := range all {
		sameURL := strings.TrimRight(added.URL, "/") == strings.TrimRight(repository, "/")
		if sameURL || isAlias && added.Name == alias {
			return added, nil
		}
	}
	if isAlias {
		return addedRepository{}, fmt.Errorf("no repository is named %q; add it with `helm repo add`", alias)
	}
	return addedRepository{URL: repository}, nil
}

// login returns what the repository's host is shown, and the repository's URL without credentials.
func (r addedRepository) login() (login, *url.URL, error) {
	found, base, err := loginInURL(r.URL)
	if err != nil {
		return login{}, nil, err
	}
	if r.Username != "" || r.Password != "" {
		found.user = url.UserPassword(r.Username, r.Password)
	}
	if r.CAFile != "" || r.CertFile != "" || r.Insecure {
		config, err := r.tlsConfig()
		if err != nil {
			return login{}, nil, err
		}
		found.transport = newTransport(config)
	}
	return found, base, nil
}

func (r addedRepository) tlsConfig() (*tls.Config, error) {
	config := &tls.Config{InsecureSkipVerify: r.Insecure}
	if r.CAFile != "" {
		authorities, err := os.ReadFile(r.CAFile)
		if err != nil {
			return nil, err
		}
		config.RootCAs = x509.NewCertPool()
		config.RootCAs.AppendCertsFromPEM(authorities)
	}
	if r.CertFile != "" {
		certificate, err := tls.LoadX509KeyPair(r.CertFile, r.KeyFile)
		if err != nil {
			return nil, err
		}
		config.Certificates = []tls.Certificate{certificate}
	}
	return config, nil
}

package repeatable

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"encoding/base64"
	"encoding/pem"
	"errors"
)

// A certificate has the fields of Sprig's.
type certificate struct{ Cert, Key string }

// replaceCrypto makes keys, certificates and hashes of random bytes. Go cannot make a real key repeatably, and no
// template function but these looks inside one. A digest of one often ends up in a name.
func replaceCrypto(functions map[string]any) {
	functions["genPrivateKey"] = func(string) string { return newKey() }
	functions["genCA"] = func(string, int) certificate { return certificateFor(newKey()) }
	functions["genCAWithKey"] = func(_ string, _ int, key string) certificate { return certificateFor(key) }
	functions["genSelfSignedCert"] = func(string, []any, []any, int) certificate { return certificateFor(newKey()) }
	functions["genSelfSignedCertWithKey"] = func(_ string, _, _ []any, _ int, key string) certificate {
		return certificateFor(key)
	}
	functions["genSignedCert"] = func(string, []any, []any, int, certificate) certificate {
		return certificateFor(newKey())
	}
	functions["genSignedCertWithKey"] = func(_ string, _, _ []any, _ int, _ certificate, key string) certificate {
		return certificateFor(key)
	}
	functions["buildCustomCert"] = func(encodedCert, encodedKey string) (certificate, error) {
		cert, certErr := base64.StdEncoding.DecodeString(encodedCert)
		key, keyErr := base64.StdEncoding.DecodeString(encodedKey)
		return certificate{Cert: string(cert), Key: string(key)}, errors.Join(certErr, keyErr)
	}
	functions["bcrypt"] = func(string) string { return newPasswordHash() }
	functions["htpasswd"] = func(user, _ string) string { return user + ":" + newPasswordHash() }
	functions["encryptAES"] = encryptAES
}

func newPEM(kind string) string {
	return string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: randomBytes(96)}))
}

func newKey() string { return newPEM("PRIVATE KEY") }

func certificateFor(key string) certificate {
	return certificate{Cert: newPEM("CERTIFICATE"), Key: key}
}

func newPasswordHash() string { return "$2a$10$" + randomText(letters+digits+"./", 53) }

// encryptAES really encrypts, in the form that Sprig's decryptAES reads.
func encryptAES(password, text string) (string, error) {
	if text == "" {
		return "", nil
	}
	key := make([]byte, 32)
	copy(key, password)
	block, err := aes.NewCipher(key)
	if err != nil {
		return "", err
	}
	padding := aes.BlockSize - len(text)%aes.BlockSize
	data := append([]byte(text), bytes.Repeat([]byte{byte(padding)}, padding)...)
	start := randomBytes(aes.BlockSize)
	cipher.NewCBCEncrypter(block, start).CryptBlocks(data, data)
	return base64.StdEncoding.EncodeToString(append(start, data...)), nil
}

package remote

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/gopcua/opcua/uapolicy"

	"tributary/dialect/pgerr"
)

// seal signs and encrypts frames, as part 6 of the specification lays them out: a header in clear, then the
// payload, the padding and the signature. Under the policy None its signatures are empty.
type seal struct {
	*uapolicy.EncryptionAlgorithm
	encrypts bool
}

// longKey is the size of an RSA key above which the padding's length takes a second byte.
const longKey = 256

var errForged = pgerr.New(pgerr.ProtocolViolation, "a message does not bear the server's signature")

func (s seal) close(header, payload []byte) ([]byte, error) {
	frame := slices.Concat(header, payload)
	size := len(payload) + s.SignatureLength()
	if s.encrypts {
		block, long := s.PlaintextBlockSize(), s.RemoteSignatureLength() > longKey
		if size++; long {
			size++
		}
		padding := (block - size%block) % block
		if frame = append(frame, bytes.Repeat([]byte{byte(padding)}, padding+1)...); long {
			frame = append(frame, byte(padding>>8))
		}
		size = (size + padding) / block * s.BlockSize()
	}
	binary.LittleEndian.PutUint32(frame[4:], uint32(len(header)+size))
	signature, err := s.Signature(frame)
	if frame = append(frame, signature...); err != nil || !s.encrypts {
		return frame, err
	}
	hidden, err := s.Encrypt(frame[len(header):])
	return append(frame[:len(header)], hidden...), err
}

// open gives the payload of a frame whose header has that size.
func (s seal) open(frame []byte, header int) ([]byte, error) {
	if s.encrypts {
		plain, err := s.Decrypt(frame[header:])
		if err != nil {
			return nil, errForged
		}
		frame = append(frame[:header], plain...)
	}
	end := len(frame) - s.RemoteSignatureLength()
	if end < header+sequenceHeader || s.VerifySignature(frame[:end], frame[end:]) != nil {
		return nil, errForged
	}
	if s.encrypts && s.SignatureLength() > longKey {
		end -= int(binary.LittleEndian.Uint16(frame[end-2:])) + 2
	} else if s.encrypts {
		end -= int(frame[end-1]) + 1
	}
	if end < header+sequenceHeader {
		return nil, malformed("a message is all padding")
	}
	return frame[header:end], nil
}

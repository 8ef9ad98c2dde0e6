;;; aiserve.el --- Ask AI through Eglot  -*- lexical-binding: t -*-

;;; Commentary:

;; For Emacs 30.  Load this file, run M-x aiserve in a source buffer, and
;; then M-x eglot-code-actions.  Eglot runs one server for a buffer, so in
;; that project aiserve takes the place of the language's own server.

;;; Code:

(require 'eglot)

(define-derived-mode aiserve-answer-mode text-mode "Answer"
  "Major mode for the documents that aiserve writes its answers to."
  (visual-line-mode)
  (setq-local window-point-insertion-type t))

(add-to-list 'auto-mode-alist '("/aiserve[^/]*/.*answers/[[:alnum:]]+\\.md\\'" . aiserve-answer-mode))

(defvar aiserve--project nil
  "The project whose server last showed an answer.")

;; An answer is stored outside the project, but must reach the project's server.
(add-hook 'project-find-functions
          (lambda (_directory) (and (derived-mode-p 'aiserve-answer-mode) aiserve--project)))

(defclass aiserve-server (eglot-lsp-server) ()
  :documentation "A connection to aiserve.")

;; Eglot's own method replies before the file is open, and then asks the
;; user about each edit to it.
(cl-defmethod eglot-handle-request
  ((server aiserve-server) (_method (eql window/showDocument)) &key uri &allow-other-keys)
  "Show the answer at URI from SERVER beside the code, with point at its end."
  (setq aiserve--project (eglot--project server))
  (with-current-buffer (find-file-noselect (eglot-uri-to-path uri))
    (goto-char (point-max))
    (set-window-point (display-buffer (current-buffer)) (point-max)))
  '(:success t))

(defun aiserve ()
  "Start aiserve for this buffer's project."
  (interactive)
  (when (eq major-mode 'fundamental-mode)
    (user-error "Eglot serves no buffer in Fundamental mode; choose another, such as M-x prog-mode"))
  ;; One server for all modes: a file that it is not shown is read and edited on disk.
  (let ((eglot-server-programs
         `(((,major-mode prog-mode text-mode conf-mode) . (aiserve-server "aiserve" "--stdio")))))
    (call-interactively #'eglot)))

(provide 'aiserve)
;;; aiserve.el ends here

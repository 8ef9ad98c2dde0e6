;;; -*- lexical-binding: t -*-

(defun test-wait (what condition)
  (with-timeout (30 (error "Gave up waiting for %s" what))
    (while (not (funcall condition))
      ;; Eglot reports changes when Emacs is idle, which in batch mode it never is.
      (with-current-buffer "cart.go"
        (when (eglot-managed-p) (eglot--signal-textDocument/didChange)))
      (accept-process-output nil 0.02))))

(setq completing-read-function (lambda (_prompt choices &rest _) (car choices)))

(defun test-holds (text)
  (save-excursion (goto-char (point-min)) (search-forward text nil t)))

(defun test-pick (title)
  (let ((action (seq-find (lambda (action) (equal (plist-get action :title) (concat "Ask AI: " title)))
                          (eglot-code-actions (point) (point)))))
    (eglot-execute (eglot-current-server) (or action (error "There is no action %s" title)))))

(defun test-answer ()
  (seq-find (lambda (buffer) (eq (buffer-local-value 'major-mode buffer) 'aiserve-answer-mode)) (buffer-list)))

(find-file "cart.go")
(fundamental-mode)
(unless (condition-case nil (progn (aiserve) nil) (user-error t))
  (error "A server was started that Eglot would not use"))
(prog-mode)
(forward-line 2)
(with-current-buffer (find-file-noselect "notes.txt") ; one server is for all modes
  (aiserve))
(test-wait "the server" #'eglot-managed-p)
(test-pick "Explain")
(test-wait "the document" #'test-answer)
(with-current-buffer (test-answer)
  (test-wait "half the answer" (lambda () (test-holds "Halfway")))
  (test-pick "Stop")
  (test-wait "the stop" (lambda () (test-holds "Stopped")))
  (goto-char (point-max))
  (insert "Why so much?")
  (test-pick "Send")
  (test-wait "the follow-up" (lambda () (test-holds "of tax.")))
  (test-wait "the end of the turn" (lambda () (not (string-search "Stop" (format "%s" (eglot-code-actions (point) (point)))))))
  (goto-char (point-max))
  (insert "Mend it.")
  (test-pick "Send")
  (test-wait "the agent" (lambda () (test-holds "Mended."))))
(save-some-buffers t)
